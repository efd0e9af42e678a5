// RUN: exg-opt %s --exg-plan-memory=forbid-heap | FileCheck %s

// Each memory space has an arena, and each arena of a callee a frame.
// CHECK-LABEL: @callee
// CHECK-DAG:     memref<4xi8>
// CHECK-DAG:     memref<8xi8, 3>
// CHECK-NOT:     memref.alloc
func.func private @callee(%v: f32, %w: f64) {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f64, 3>
  memref.store %v, %a[] : memref<f32>
  memref.store %w, %b[] : memref<f64, 3>
  return
}

// CHECK-LABEL: func.func @caller
// CHECK-DAG:     memref.alloc() {{.*}} memref<4xi8>
// CHECK-DAG:     memref.alloc() {{.*}} memref<8xi8, 3>
// CHECK:         call @callee(%{{.+}}, %{{.+}}, %{{.+}}, %{{.+}})
// CHECK-COUNT-2: memref.dealloc
func.func @caller(%v: f32, %w: f64) {
  call @callee(%v, %w) : (f32, f64) -> ()
  return
}
