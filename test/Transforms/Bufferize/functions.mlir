// RUN: exg-opt %s --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=exg.

// On func and scf the pass stands in for one-shot-bufferize, and makes no op of exg.

!Row = tensor<8xf32>
!Any = tensor<?xf32>
!Tile = tensor<?x?xf32>

// A private function takes an output, and a public one returns a new buffer.
// CHECK-LABEL: func.func private @ones(%arg0: memref<8xf32>) {
// CHECK-LABEL: func.func @public_result() -> memref<8xf32> {
// CHECK-NEXT:    %[[RESULT:.+]] = memref.alloc
// CHECK-NEXT:    call @ones(%[[RESULT]])
// CHECK-NEXT:    return %[[RESULT]]
func.func private @ones() -> !Row {
  %one = arith.constant 1.0 : f32
  %r = tensor.splat %one : !Row
  return %r : !Row
}
func.func @public_result() -> !Row {
  %r = call @ones() : () -> !Row
  return %r : !Row
}

// CHECK-LABEL: @dynamic_update
// CHECK:         %[[SIZE:.+]] = memref.dim %arg0
// CHECK-NEXT:    %[[RESULT:.+]] = memref.alloc(%[[SIZE]])
// CHECK-NEXT:    memref.copy %arg0, %[[RESULT]]
// CHECK-COUNT-2: memref.store %{{.+}}, %[[RESULT]]
func.func @dynamic_update(%x: !Any, %i: index, %j: index, %v: f32) -> !Any {
  %a = tensor.insert %v into %x[%i] : !Any
  %b = tensor.insert %v into %a[%j] : !Any
  return %b : !Any
}

// CHECK-LABEL: @writable_argument
// CHECK-NEXT:    memref.store %{{.+}}, %arg0
func.func @writable_argument(%x: !Any {bufferization.writable = true}, %i: index, %j: index, %v: f32) -> f32 {
  %a = tensor.insert %v into %x[%i] : !Any
  %e = tensor.extract %a[%j] : !Any
  return %e : f32
}

// CHECK-LABEL: @swap
// CHECK:         scf.for {{.*}} iter_args(%[[A:[^ ]+]] = %{{.+}}, %[[B:[^ ]+]] = %{{.+}}) ->
// CHECK-NEXT:      scf.yield %[[B]], %[[A]]
func.func @swap(%n: index, %v: f32, %w: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %p = tensor.splat %v : !Row
  %q = tensor.splat %w : !Row
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %p, %b = %q) -> (!Row, !Row) {
    scf.yield %b, %a : !Row, !Row
  }
  %e = tensor.extract %r#0[%n] : !Row
  return %e : f32
}

// CHECK-LABEL: @index_switch
// CHECK-NOT:     memref.alloc
// CHECK:         memref.store %{{.+}}, %arg0
func.func private @index_switch(%x: !Row, %i: index, %v: f32) -> !Row {
  %r = scf.index_switch %i -> !Row
  case 0 {
    %y = tensor.insert %v into %x[%i] : !Row
    scf.yield %y : !Row
  }
  default {
    scf.yield %x : !Row
  }
  return %r : !Row
}

// CHECK-LABEL: @masked_write
// CHECK:         vector.mask {{.*}} vector.transfer_write %arg1, %arg0
func.func private @masked_write(%x: !Row, %v: vector<8xf32>, %mask: vector<8xi1>) -> !Row {
  %c0 = arith.constant 0 : index
  %r = vector.mask %mask {
    vector.transfer_write %v, %x[%c0] : vector<8xf32>, !Row
  } : vector<8xi1> -> !Row
  return %r : !Row
}

// The producer writes straight to the program's own buffer.
// CHECK-LABEL: @materialize
// CHECK-NEXT:    linalg.fill {{.*}} outs(%arg0 :
func.func @materialize(%out: memref<8xf32>, %v: f32) {
  %empty = tensor.empty() : !Row
  %full = linalg.fill ins(%v : f32) outs(%empty : !Row) -> !Row
  bufferization.materialize_in_destination %full in restrict writable %out : (!Row, memref<8xf32>) -> ()
  return
}

// A copy stays in the memory space of its source.
// CHECK-LABEL: @memory_space
// CHECK:         memref.copy %arg0, %{{.+}} : memref<8xf32, 1> to memref<8xf32, 1>
func.func @memory_space(%buffer: memref<8xf32, 1>, %i: index, %j: index, %v: f32) -> f32 {
  %x = bufferization.to_tensor %buffer restrict : memref<8xf32, 1> to !Row
  %y = tensor.insert %v into %x[%i] : !Row
  %e = tensor.extract %y[%j] : !Row
  return %e : f32
}

ml_program.global private mutable @state(dense<0.0> : !Row) : !Row

// CHECK-LABEL: @update_global
// CHECK-NEXT:    %[[STATE:.+]] = memref.get_global @state
// CHECK-NEXT:    memref.store %{{.+}}, %[[STATE]]
func.func @update_global(%i: index, %v: f32) {
  %old = ml_program.global_load @state : !Row
  %new = tensor.insert %v into %old[%i] : !Row
  ml_program.global_store @state = %new : !Row
  return
}
