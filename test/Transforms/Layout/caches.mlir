// RUN: exg-opt %s --exg-import='state=1:1 bounds=past:512' --exg-expand-sequences --exg-check-extents --exg-guard-operands \
// RUN:   --exg-append-in-place --exg-simplify --exg-assign-layouts | FileCheck %s

// The product reads the cache where it lies, through the transpose and its reshapes, and scales it on the way.
// CHECK-LABEL: exg.graph @main(
// CHECK:         %[[STORE:.+]] = tensor.insert_slice {{.*}} into tensor<1x2x512x64xf32>
// CHECK:         %[[KEYS:.+]] = tensor.extract_slice %[[STORE]]
// CHECK-NOT:     %[[KEYS]]
// CHECK:         "reduction"]} ins({{.*}}%[[KEYS]]
// CHECK-COUNT-2:   arith.mulf
// CHECK:           arith.addf
// CHECK-NOT:     %[[KEYS]]
exg.graph @main(%new: tensor<1x2x?x64xf32>, %past: tensor<1x2x?x64xf32> {exg.dims = ["", "", "past", ""]}, %scale: tensor<f32>)
    -> (tensor<1x2x?x?xf32>, tensor<1x2x?x64xf32>) {
  %c2 = arith.constant 2 : index
  %keys = tensor.concat dim(2) %past, %new : (tensor<1x2x?x64xf32>, tensor<1x2x?x64xf32>) -> tensor<1x2x?x64xf32>
  %n = tensor.dim %keys, %c2 : tensor<1x2x?x64xf32>
  %merged = tensor.collapse_shape %keys [[0, 1], [2], [3]] : tensor<1x2x?x64xf32> into tensor<2x?x64xf32>
  %empty = tensor.empty(%n) : tensor<2x64x?xf32>
  %turned = linalg.transpose ins(%merged : tensor<2x?x64xf32>) outs(%empty : tensor<2x64x?xf32>) permutation = [0, 2, 1]
  %split = tensor.expand_shape %turned [[0, 1], [2], [3]] output_shape [1, 2, 64, %n] : tensor<2x64x?xf32> into tensor<1x2x64x?xf32>
  %scaled = exg.elementwise mul %split, %scale : tensor<1x2x64x?xf32>, tensor<f32> -> tensor<1x2x64x?xf32>
  %scores = exg.matmul %new, %scaled : tensor<1x2x?x64xf32>, tensor<1x2x64x?xf32> -> tensor<1x2x?x?xf32>
  exg.return %scores, %keys : tensor<1x2x?x?xf32>, tensor<1x2x?x64xf32>
}
