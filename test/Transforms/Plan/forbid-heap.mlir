// RUN: exg-opt %s --exg-plan-memory=forbid-heap --split-input-file --verify-diagnostics

// The arena itself is allowed.
func.func @all_planned(%v: f32) {
  %a = memref.alloc() : memref<f32>
  memref.store %v, %a[] : memref<f32>
  return
}

// -----

func.func @each_is_reported(%box: memref<index>) -> memref<f32> {
  %n = memref.load %box[] : memref<index>
  // expected-error @below {{this allocation stays on the heap: no bound on its size}}
  %a = memref.alloc(%n) : memref<?xf32>
  // expected-error @below {{this allocation stays on the heap: it is returned}}
  %b = memref.alloc() : memref<f32>
  return %b : memref<f32>
}
