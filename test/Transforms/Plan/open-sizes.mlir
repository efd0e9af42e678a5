// RUN: exg-opt %s --exg-plan-memory --split-input-file --verify-diagnostics | FileCheck %s

// The third buffer takes the place of the first.
// CHECK-LABEL: @from_shapes
// CHECK:         %[[ARENA:.+]] = memref.alloc(%{{.+}}) {alignment = 64 : i64, bufferization.manual_deallocation} : memref<?xi8>
// CHECK-NOT:     memref.alloc
// CHECK:         memref.view %[[ARENA]][%[[FIRST:[a-z0-9_]+]]]
// CHECK:         memref.view %[[ARENA]]
// CHECK:         memref.view %[[ARENA]][%[[FIRST]]]
// CHECK:         memref.dealloc %[[ARENA]]
func.func @from_shapes(%x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %a = memref.alloc(%n) : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  %c = memref.alloc(%n) : memref<?xf32>
  memref.copy %x, %a : memref<?xf32> to memref<?xf32>
  memref.copy %a, %b : memref<?xf32> to memref<?xf32>
  memref.copy %b, %c : memref<?xf32> to memref<?xf32>
  memref.copy %c, %x : memref<?xf32> to memref<?xf32>
  return
}

// -----

// A size that a test guards may be anything where that fails.
// CHECK-LABEL: @guarded
// CHECK:         arith.select %arg1
// CHECK:         memref.alloc
// CHECK:         scf.if
// CHECK-NOT:       memref.alloc
// CHECK:         return
func.func @guarded(%n: index, %flag: i1, %v: f32) {
  scf.if %flag {
    %a = memref.alloc(%n) : memref<?xf32>
    linalg.fill ins(%v : f32) outs(%a : memref<?xf32>)
  }
  return
}

// -----

// The buffer of each trip has the room of the last.
// CHECK-LABEL: @growing
// CHECK:         memref.alloc
// CHECK:         scf.for
// CHECK-NOT:       memref.alloc
// CHECK:         return
func.func @growing(%n: index, %v: f32) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    %a = memref.alloc(%i) : memref<?xf32>
    linalg.fill ins(%v : f32) outs(%a : memref<?xf32>)
  }
  return
}

// -----

func.func @from_data(%box: memref<index>) {
  %n = memref.load %box[] : memref<index>
  // expected-remark @below {{no bound on its size can be proved, nor is it known on entry}}
  %a = memref.alloc(%n) : memref<?xf32>
  return
}

// CHECK-LABEL: @division_by_zero
func.func @division_by_zero() {
  %c16 = arith.constant 16 : index
  %size = affine.apply affine_map<(d0)[s0] -> (d0 floordiv (s0 - s0))>(%c16)[%c16]
  %a = memref.alloc(%size) : memref<?xi1>
  return
}
