// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s

// CHECK-LABEL: @dense_block(
// CHECK:         %[[A:.+]] = tensor.insert_slice %arg0 into %{{.+}}[0, 0] [4, 2] {{.*}} into tensor<4x10xf32>
// CHECK:         %[[B:.+]] = tensor.insert_slice %arg1 into %[[A]][0, 2] [4, 3]
// CHECK:         %[[SHORT:.+]] = tensor.extract_slice %[[B]][0, 0] [4, 5]
// CHECK:         %[[NEXT:.+]] = linalg.generic {{.*}} ins(%[[SHORT]] :
// CHECK:         %[[LONG:.+]] = tensor.insert_slice %[[NEXT]] into %[[B]][0, 5] [4, 5]
// One that goes on differently is a tensor of its own.
// CHECK:         tensor.insert_slice %arg0 into %{{.+}}[0, 0] [4, 2] {{.*}} into tensor<4x12xf32>
// CHECK:         exg.return %[[LONG]],
exg.graph @dense_block(%a: tensor<4x2xf32>, %b: tensor<4x3xf32>) -> (tensor<4x10xf32>, tensor<4x12xf32>) {
  %short = exg.concat %a, %b axis 1 : tensor<4x2xf32>, tensor<4x3xf32> -> tensor<4x5xf32>
  %c = exg.elementwise exp %short : tensor<4x5xf32> -> tensor<4x5xf32>
  %long = exg.concat %a, %b, %c axis 1 : tensor<4x2xf32>, tensor<4x3xf32>, tensor<4x5xf32> -> tensor<4x10xf32>
  %other = exg.concat %a, %c, %c axis 1 : tensor<4x2xf32>, tensor<4x5xf32>, tensor<4x5xf32> -> tensor<4x12xf32>
  exg.return %long, %other : tensor<4x10xf32>, tensor<4x12xf32>
}
