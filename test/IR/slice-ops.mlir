// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @gather_slices(
// CHECK-NEXT:    exg.gather_slices %arg0[%arg1] axes [2] batch_axes [0] sizes [%arg2, 3] :
exg.graph @gather_slices(%x: tensor<4x?x9xf32>, %starts: tensor<4x5x1xi32>, %n: index) {
  %r = exg.gather_slices %x[%starts] axes [2] batch_axes [0] sizes [%n, 3]
      : tensor<4x?x9xf32>, tensor<4x5x1xi32> -> tensor<4x5x?x3xf32>
  exg.return
}

// CHECK-LABEL: @scatter_slices(
// CHECK-NEXT:    exg.scatter_slices (%arg0) into (%arg1) [%arg2] axes [0] partial :
exg.graph @scatter_slices(%u: tensor<5x2xf32>, %x: tensor<9xf32>, %starts: tensor<5x1xi64>) {
  %r = exg.scatter_slices (%u) into (%x)[%starts] axes [0] partial
      : (tensor<5x2xf32>) into (tensor<9xf32>), tensor<5x1xi64> -> tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}
