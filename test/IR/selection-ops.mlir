// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @selections(
// CHECK-NEXT:    exg.compress %arg0 by %arg1 axis 0 :
// CHECK-NEXT:    exg.unique %arg0 axis 1 :
// CHECK-NEXT:    exg.suppress_boxes %arg0, %arg2 overlap %arg3 limit %arg4 :
exg.graph @selections(%x: tensor<5x4xf32>, %mask: tensor<?xi1>, %scores: tensor<5xf64>, %half: tensor<f32>, %k: index) {
  %a:2 = exg.compress %x by %mask axis 0 : tensor<5x4xf32>, tensor<?xi1> -> tensor<?x4xf32>, tensor<?xi64>
  %b:4 = exg.unique %x axis 1 : tensor<5x4xf32> -> tensor<5x?xf32>, tensor<?xi64>, tensor<4xi64>, tensor<?xi64>
  %c = exg.suppress_boxes %x, %scores overlap %half limit %k : tensor<5x4xf32>, tensor<5xf64>, tensor<f32> -> tensor<?xi64>
  exg.return
}
