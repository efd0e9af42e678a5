// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=exg.copy

// A subgraph or function without a body is known by its attributes.

!Row = tensor<8xf32>
!Half = tensor<4xf32>

// CHECK:      exg.graph private @pure(memref<8xf32>, memref<8xf32> {exg.output})
// CHECK-NEXT: exg.graph private @consume(memref<8xf32> {exg.donated}) -> f32
// CHECK-NEXT: exg.graph private @update_head(memref<8xf32> {exg.modifies = {{.*}}}){{$}}
// CHECK-NEXT: exg.graph private @inspect(memref<8xf32>){{$}}
exg.graph private @pure(!Row) -> !Row
exg.graph private @consume(!Row {exg.donated}) -> f32
exg.graph private @update_head(!Row {exg.modifies = [array<i64: 0>, array<i64: 4>]})
    -> (!Row {exg.aliases = 0})
exg.graph private @inspect(!Row) -> (!Row {exg.aliases = 0})

// A subgraph only reads, unless it says otherwise. It never shares its output.
// CHECK-LABEL: @calls_pure
// CHECK:         exg.call @pure(%arg0, %[[A:alloc.*]]) :
// CHECK:         exg.call @pure(%[[A]], %arg1)
exg.graph @calls_pure(%x: !Row) -> !Row {
  %a = exg.call @pure(%x) : (!Row) -> !Row
  %b = exg.call @pure(%a) : (!Row) -> !Row
  exg.return %b : !Row
}

// Of two calls that destroy one tensor, the first gets a copy.
// CHECK-LABEL: @calls_consume
// CHECK:         exg.copy %arg0 to %[[COPY:.+]] because "a callee overwrites its argument
// CHECK-DAG:     exg.call @consume(%[[COPY]])
// CHECK-DAG:     exg.call @consume(%arg0)
exg.graph @calls_consume(%x: !Row {exg.donated}) -> (f32, f32) {
  %a = exg.call @consume(%x) : (!Row) -> f32
  %b = exg.call @consume(%x) : (!Row) -> f32
  exg.return %a, %b : f32, f32
}

// The old tail is still there after the call.
// CHECK-LABEL: @old_value_outside_the_box
// CHECK:         exg.call @update_head(%arg0)
exg.graph @old_value_outside_the_box(%x: !Row {exg.donated}) -> !Half {
  %new = exg.call @update_head(%x) : (!Row) -> !Row
  %head = tensor.extract_slice %new[0] [4] [1] : !Row to !Half
  %old = tensor.extract_slice %x[4] [4] [1] : !Row to !Half
  %r = arith.addf %head, %old : !Half
  exg.return %r : !Half
}

// CHECK-LABEL: @old_value_in_the_box
// CHECK:         exg.copy
// CHECK:         exg.call @update_head
exg.graph @old_value_in_the_box(%x: !Row {exg.donated}) -> !Half {
  %new = exg.call @update_head(%x) : (!Row) -> !Row
  %head = tensor.extract_slice %new[0] [4] [1] : !Row to !Half
  %old = tensor.extract_slice %x[3] [4] [1] : !Row to !Half
  %r = arith.addf %head, %old : !Half
  exg.return %r : !Half
}

// The result is the input, and so no more writable than that.
// CHECK-LABEL: @result_is_input
// CHECK:         exg.call @inspect(%arg0)
// CHECK:         exg.copy %arg0
exg.graph @result_is_input(%x: !Row, %i: index, %v: f32) -> !Row {
  %same = exg.call @inspect(%x) : (!Row) -> !Row
  %r = tensor.insert %v into %same[%i] : !Row
  exg.return %r : !Row
}

// Its code is fixed, so a slice must be made dense.
// CHECK-LABEL: @passes_slice
// CHECK:         exg.copy {{.*}} "a slice is taken, and
exg.graph @passes_slice(%x: tensor<16xf32>) -> !Row {
  %even = tensor.extract_slice %x[0] [8] [2] : tensor<16xf32> to !Row
  %r = exg.call @pure(%even) : (!Row) -> !Row
  exg.return %r : !Row
}

// A function may write any argument, unless it says otherwise, and returns new buffers.
// CHECK:      func.func private @foreign({{.*}}) -> memref<8xf32>
// CHECK-NEXT: func.func @calls_foreign
// CHECK:        memref.copy %arg0, %[[UNMARKED:.+]] :
// CHECK:        memref.copy %arg0, %[[WRITTEN:.+]] :
// CHECK:        %[[NEW:.+]] = call @foreign(%[[UNMARKED]], %arg0, %[[WRITTEN]])
// CHECK-NEXT:   memref.store %{{.+}}, %[[NEW]]
// CHECK-NEXT:   return %[[NEW]]
func.func private @foreign(!Row, !Row {bufferization.access = "read"},
                           !Row {bufferization.access = "read-write"}) -> !Row
func.func @calls_foreign(%x: !Row, %i: index, %v: f32) -> !Row {
  %new = call @foreign(%x, %x, %x) : (!Row, !Row, !Row) -> !Row
  %r = tensor.insert %v into %new[%i] : !Row
  return %r : !Row
}
