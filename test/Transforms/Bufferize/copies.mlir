// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=exg.copy

// One case for each reason. No copy may appear that is not checked.

!Row = tensor<8xf32>
!Matrix = tensor<8x8xf32>

exg.variable @state = dense<0.0> : !Row

// CHECK-LABEL: @returned_argument
// CHECK-SAME:    (%[[X:.+]]: memref<8xf32>, %[[OUT:.+]]: memref<8xf32> {exg.output})
// CHECK-NEXT:    exg.copy %[[X]] to %[[OUT]] because "a result lies in another buffer than its output"
exg.graph @returned_argument(%x: !Row) -> !Row {
  exg.return %x : !Row
}

// CHECK-LABEL: @updated_argument
// CHECK:         exg.copy %{{.+}} to %[[OUT:.+]] because
// CHECK-SAME:        "'tensor.insert' updates a tensor, but an argument of the graph is read-only"
// CHECK-NEXT:    memref.store %{{.+}}, %[[OUT]]
exg.graph @updated_argument(%x: !Row, %i: index, %v: f32) -> !Row {
  %r = tensor.insert %v into %x[%i] : !Row
  exg.return %r : !Row
}

// CHECK-LABEL: @updated_constant
// CHECK:         exg.copy {{.*}} but a constant is read-only"
exg.graph @updated_constant(%i: index, %v: i32) -> tensor<2xi32> {
  %c = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = tensor.insert %v into %c[%i] : tensor<2xi32>
  exg.return %r : tensor<2xi32>
}

// CHECK-LABEL: @updated_read
// CHECK:         exg.copy {{.*}} but the variable must keep its value"
exg.graph @updated_read(%i: index, %v: f32) -> !Row {
  %old = exg.read @state : !Row
  %r = tensor.insert %v into %old[%i] : !Row
  exg.return %r : !Row
}

// The later use goes through a view; the reason says where it is.
// CHECK-LABEL: @old_value_needed
// CHECK:         exg.copy {{.*}} still needed by 'tensor.extract' at {{.*}}:[[@LINE+5]]:
exg.graph @old_value_needed(%x: !Row, %i: index, %v: f32) -> (!Row, f32) {
  %a = math.exp %x : !Row
  %view = tensor.extract_slice %a[0] [4] [1] : !Row to tensor<4xf32>
  %r = tensor.insert %v into %a[%i] : !Row
  %old = tensor.extract %view[%i] : tensor<4xf32>
  exg.return %r, %old : !Row, f32
}

// The next trip needs the captured tensor unchanged.
// CHECK-LABEL: @updated_capture
// CHECK:         exg.for
// CHECK:           exg.copy {{.*}} the old value is still needed by
exg.graph @updated_capture(%x: !Row, %n: index, %v: f32) -> f32 {
  %a = math.exp %x : !Row
  %r = exg.for %i = %n to %n step %n carry (%last = %v) : f32 {
    %b = tensor.insert %last into %a[%i] : !Row
    %e = tensor.extract %b[%n] : !Row
    exg.yield %e : f32
  }
  exg.return %r : f32
}

// CHECK-LABEL: @set_state
// CHECK:         exg.copy {{.*}} "the new value of a variable lies in another buffer"
exg.graph @set_state(%x: !Row) {
  exg.write @state, %x : !Row
  exg.return
}

// A read is a value, even where the write is hidden in a callee.
// CHECK-LABEL: @read_outlives_write
// CHECK:         exg.copy {{.*}} "the variable is written by 'exg.call' {{.*}} still needs its old value"
// CHECK-NEXT:    exg.call
exg.graph @read_outlives_write(%x: !Row) -> !Row {
  %old = exg.read @state : !Row
  exg.call @set_state(%x) : (!Row) -> ()
  %r = math.exp %old : !Row
  exg.return %r : !Row
}

// CHECK-LABEL: @inserted_argument
// CHECK:         exg.copy {{.*}} "'tensor.insert_slice' places data that lies in another buffer"
exg.graph @inserted_argument(%x: !Row, %y: tensor<4xf32>) -> !Row {
  %a = math.exp %x : !Row
  %r = tensor.insert_slice %y into %a[2] [4] [1] : tensor<4xf32> into !Row
  exg.return %r : !Row
}

// CHECK-LABEL: @reshaped_slice
// CHECK:         exg.copy {{.*}} "a strided view is reshaped"
exg.graph @reshaped_slice(%x: !Matrix, %i: index) -> f32 {
  %s = tensor.extract_slice %x[0, 0] [2, 4] [1, 1] : !Matrix to tensor<2x4xf32>
  %flat = tensor.collapse_shape %s [[0, 1]] : tensor<2x4xf32> into !Row
  %e = tensor.extract %flat[%i] : !Row
  exg.return %e : f32
}

// CHECK-LABEL: @passed_slice
// CHECK:         exg.copy {{.*}} "a subgraph takes whole buffers, not slices"
exg.graph @passed_slice(%x: tensor<16xf32>) {
  %s = tensor.extract_slice %x[0] [8] [2] : tensor<16xf32> to !Row
  exg.call @set_state(%s) : (!Row) -> ()
  exg.return
}

// Only the arm that computes nothing copies.
// CHECK-LABEL: @branch
// CHECK:         } else {
// CHECK-NEXT:      exg.copy {{.*}} "the arms of a branch must leave their result in one buffer"
exg.graph @branch(%flag: i1, %x: !Row) -> !Row {
  %r = exg.if %flag -> !Row {
    %a = math.exp %x : !Row
    exg.yield %a : !Row
  } else {
    exg.yield %x : !Row
  }
  exg.return %r : !Row
}

// A transpose cannot overwrite what it reads.
// CHECK-LABEL: @transposed_carry
// CHECK:         exg.for
// CHECK:           exg.copy {{.*}} "the next value of a loop carry lies in another buffer"
exg.graph @transposed_carry(%n: index, %x: !Matrix) -> !Matrix {
  %start = math.exp %x : !Matrix
  %r = exg.for %i = %n to %n step %n carry (%a = %start) : !Matrix {
    %t = linalg.transpose ins(%a : !Matrix) outs(%a : !Matrix) permutation = [1, 0]
    exg.yield %t : !Matrix
  }
  exg.return %r : !Matrix
}

// CHECK-LABEL: @swapped_carries
// CHECK:         exg.for
// CHECK:           exg.copy %[[A:.+]] to %[[SPARE:.+]] because "the carries of a loop trade places"
// CHECK-NEXT:      exg.copy %[[B:.+]] to %[[A]] because
// CHECK-NEXT:      exg.copy %[[SPARE]] to %[[B]] because
exg.graph @swapped_carries(%n: index, %x: !Row) -> (!Row, !Row) {
  %p = math.exp %x : !Row
  %q = math.tanh %x : !Row
  %r:2 = exg.for %i = %n to %n step %n carry (%a = %p, %b = %q) : !Row, !Row {
    exg.yield %b, %a : !Row, !Row
  }
  exg.return %r#0, %r#1 : !Row, !Row
}
