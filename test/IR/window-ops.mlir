// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @reduce_windows(
// CHECK-NEXT:    exg.reduce_windows (%arg0) from (%arg1) window [3, 1] strides [2, 1] dilations [2, 1] :
exg.graph @reduce_windows(%x: tensor<9x?xf32>, %init: tensor<f32>) {
  %r = exg.reduce_windows (%x) from (%init) window [3, 1] strides [2, 1] dilations [2, 1]
      : (tensor<9x?xf32>), (tensor<f32>) -> tensor<3x?xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}

// CHECK-LABEL: @scatter_windows(
// CHECK-NEXT:    exg.scatter_windows %arg0 into %arg1 by %arg2 window [3] strides [2] low [1] high [1] :
// CHECK:         } combine {
exg.graph @scatter_windows(%u: tensor<4xf32>, %init: tensor<f32>, %x: tensor<8xf32>) {
  %r = exg.scatter_windows %u into %init by %x window [3] strides [2] low [1] high [1]
      : tensor<4xf32>, tensor<f32>, tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%a: f32, %b: f32):
    %keep = arith.cmpf oge, %a, %b : f32
    exg.yield %keep : i1
  } combine {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}
