// RUN: exg-opt %s --exg-plan-memory --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

// Both buffers live until their addresses are compared.
// CHECK-LABEL: @compared
// CHECK:         memref.alloc() {{.+}} : memref<128xi8>
func.func @compared() -> i1 {
  %a = memref.alloc() : memref<16xf32>
  %b = memref.alloc() : memref<16xf32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<16xf32> -> index
  %q = memref.extract_aligned_pointer_as_index %b : memref<16xf32> -> index
  %same = arith.cmpi eq, %p, %q : index
  return %same : i1
}

// -----

// One bound follows from a counter, the other from the first buffer.
// CHECK-LABEL: @bounds
// CHECK:         memref.alloc() {{.+}} : memref<128xi8>
// CHECK-NOT:     memref.alloc
// CHECK:         return
func.func @bounds() {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 17 {
    %n = affine.min affine_map<(i) -> (i, 16)>(%i)
    %a = memref.alloc(%n) : memref<?xf32>
    %d = memref.dim %a, %c0 : memref<?xf32>
    %b = memref.alloc(%d) : memref<?xf32>
    memref.copy %a, %b : memref<?xf32> to memref<?xf32>
  }
  return
}

// -----

func.func @frees_an_argument(%x: memref<f32>, %c: i1) {
  // expected-remark @below {{frees either it or a buffer that stays there}}
  %a = memref.alloc() : memref<f32>
  %s = arith.select %c, %a, %x : memref<f32>
  memref.dealloc %s : memref<f32>
  return
}

// -----

module {
  module @inner {
    func.func @nested() {
      // expected-remark @below {{not in a function of this module}}
      %a = memref.alloc() : memref<f32>
      return
    }
  }
}

// -----

exg.graph private @needs_an_arena(%v: f32) {
  %a = memref.alloc() : memref<f32>
  memref.store %v, %a[] : memref<f32>
  exg.return
}
exg.graph @calls_in_parallel(%v: f32) {
  scf.forall (%i) in (4) {
    // expected-error @below {{may run beside itself}}
    exg.call @needs_an_arena(%v) : (f32) -> ()
  }
  exg.return
}
