// RUN: exg-opt %s --exg-lower-cpu > %t
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=COUNT < %t

// Identical kernels share a function, also across graphs. One that differs in
// a constant has its own.
// COUNT-COUNT-2: llvm.func {{.*}}@exg_kernel_
// COUNT-NOT:     llvm.func {{.*}}@exg_kernel_

// CHECK-LABEL: @exg_graph_first
// CHECK:         llvm.call @exg_kernel_0(
// CHECK:         llvm.call @exg_kernel_1(
// CHECK:         llvm.call @exg_kernel_0(
exg.graph private @first(%out: memref<4xf32>) {
  exg.kernel outs(%out : memref<4xf32>) {
  ^bb0(%o: memref<4xf32>):
    %v = arith.constant 1.0 : f32
    affine.for %i = 0 to 4 {
      memref.store %v, %o[%i] : memref<4xf32>
    }
    exg.yield
  }
  exg.kernel outs(%out : memref<4xf32>) {
  ^bb0(%o: memref<4xf32>):
    %v = arith.constant 2.0 : f32
    affine.for %i = 0 to 4 {
      memref.store %v, %o[%i] : memref<4xf32>
    }
    exg.yield
  }
  exg.kernel outs(%out : memref<4xf32>) {
  ^bb0(%o: memref<4xf32>):
    %v = arith.constant 1.0 : f32
    affine.for %i = 0 to 4 {
      memref.store %v, %o[%i] : memref<4xf32>
    }
    exg.yield
  }
  exg.return
}

// CHECK-LABEL: @exg_graph_second
// CHECK:         llvm.call @exg_kernel_1(
exg.graph private @second(%out: memref<4xf32>) {
  exg.kernel outs(%out : memref<4xf32>) {
  ^bb0(%o: memref<4xf32>):
    %v = arith.constant 2.0 : f32
    affine.for %i = 0 to 4 {
      memref.store %v, %o[%i] : memref<4xf32>
    }
    exg.yield
  }
  exg.return
}
