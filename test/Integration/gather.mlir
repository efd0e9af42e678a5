// RUN: exg-run %s | FileCheck %s

exg.graph @main() -> (tensor<2x4xi32>, tensor<2x2x3xi32>, tensor<2x2xi32>,
                      tensor<3xi32>) {
  %table = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>

  // Columns, one of them twice.
  // CHECK{LITERAL}: [[3, 1, 1, 2], [6, 4, 4, 5]]
  %columns = arith.constant dense<[2, 0, 0, 1]> : tensor<4xi64>
  %a = exg.gather %table[%columns] axis 1
      : tensor<2x3xi32>, tensor<4xi64> -> tensor<2x4xi32>

  // A matrix of rows.
  // CHECK{LITERAL}: [[[4, 5, 6], [1, 2, 3]], [[1, 2, 3], [1, 2, 3]]]
  %ids = arith.constant dense<[[1, 0], [0, 0]]> : tensor<2x2xi8>
  %b = exg.gather %table[%ids] axis 0
      : tensor<2x3xi32>, tensor<2x2xi8> -> tensor<2x2x3xi32>

  // With a batch dimension, each row has indices of its own.
  // CHECK{LITERAL}: [[2, 1], [4, 4]]
  %c = exg.gather %table[%ids] axis 1 batch_dims 1
      : tensor<2x3xi32>, tensor<2x2xi8> -> tensor<2x2xi32>

  // A single index removes the axis.
  // CHECK: [4, 5, 6]
  %one = arith.constant dense<1> : tensor<index>
  %d = exg.gather %table[%one] axis 0 : tensor<2x3xi32>, tensor<index> -> tensor<3xi32>

  exg.return %a, %b, %c, %d
      : tensor<2x4xi32>, tensor<2x2x3xi32>, tensor<2x2xi32>, tensor<3xi32>
}
