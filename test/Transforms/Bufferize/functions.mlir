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

// Loops as upstream tiles them write each tile in place.
// CHECK-LABEL: @tiled_matmul
// CHECK-NOT:     memref.alloc
// CHECK:         scf.forall
// CHECK-NOT:       memref.alloc
// CHECK:           scf.for
// CHECK-NOT:         memref.alloc
// CHECK:             linalg.matmul
func.func private @tiled_matmul(%a: !Tile, %b: !Tile, %c: !Tile, %m: index, %n: index, %k: index) -> !Tile {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %r = scf.forall (%i) = (0) to (%m) step (4) shared_outs(%all = %c) -> !Tile {
    %height = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%m]
    %rows = tensor.extract_slice %all[%i, 0] [%height, %n] [1, 1] : !Tile to !Tile
    %done = scf.for %j = %c0 to %n step %c4 iter_args(%t = %rows) -> !Tile {
      %width = affine.min affine_map<(i)[n] -> (4, n - i)>(%j)[%n]
      %left = tensor.extract_slice %a[%i, 0] [%height, %k] [1, 1] : !Tile to !Tile
      %right = tensor.extract_slice %b[0, %j] [%k, %width] [1, 1] : !Tile to !Tile
      %old = tensor.extract_slice %t[0, %j] [%height, %width] [1, 1] : !Tile to !Tile
      %new = linalg.matmul ins(%left, %right : !Tile, !Tile) outs(%old : !Tile) -> !Tile
      %next = tensor.insert_slice %new into %t[0, %j] [%height, %width] [1, 1] : !Tile into !Tile
      scf.yield %next : !Tile
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %done into %all[%i, 0] [%height, %n] [1, 1] : !Tile into !Tile
    }
  }
  return %r : !Tile
}

// Threads that update the same part of a capture each need their own.
// CHECK-LABEL: @forall_updates_capture
// CHECK:         scf.forall
// CHECK:           %[[OWN:.+]] = memref.alloc() : memref<8xf32>
// CHECK:           memref.copy
// CHECK:           memref.load %[[OWN]]
func.func private @forall_updates_capture(%x: !Row, %values: memref<2xf32>, %j: index) {
  scf.forall (%i) in (2) {
    %v = memref.load %values[%i] : memref<2xf32>
    %head = tensor.splat %v : tensor<4xf32>
    %own = tensor.insert_slice %head into %x[0] [4] [1] : tensor<4xf32> into !Row
    %e = tensor.extract %own[%j] : !Row
    memref.store %e, %values[%i] : memref<2xf32>
  }
  return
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

// The user's buffer changes only where the program says so.
// CHECK-LABEL: @writable_buffer
// CHECK:         memref.copy %arg0, %[[OWN:[a-z0-9_]+]]
// CHECK-NEXT:    memref.store %{{.+}}, %[[OWN]]
func.func @writable_buffer(%buffer: memref<8xf32>, %i: index, %j: index, %v: f32) -> f32 {
  %x = bufferization.to_tensor %buffer restrict writable : memref<8xf32> to !Row
  %y = tensor.insert %v into %x[%i] : !Row
  %e = tensor.extract %y[%j] : !Row
  return %e : f32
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

// A mask holds exactly one op, so the view is made ahead of it.
// CHECK-LABEL: @masked_slice(
// CHECK:         memref.subview
// CHECK-NEXT:    vector.mask
func.func @masked_slice(%x: !Row, %i: index, %mask: vector<4xi1>, %padding: f32) -> vector<4xf32> {
  %part = tensor.extract_slice %x[%i] [4] [1] : !Row to tensor<4xf32>
  %v = vector.mask %mask { vector.transfer_read %part[%i], %padding : tensor<4xf32>, vector<4xf32> }
      : vector<4xi1> -> vector<4xf32>
  return %v : vector<4xf32>
}
