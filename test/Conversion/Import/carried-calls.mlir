// RUN: exg-opt %s --exg-import | FileCheck %s

// The append is stowed ahead of its reader in the callee.
// CHECK-LABEL: exg.graph @main(
// CHECK:         exg.for
// CHECK:           tensor.concat
// CHECK:           tensor.insert_slice
// CHECK:           exg.reduce
exg.graph @main(%init: tensor<?xf32>, %row: tensor<1xf32>, %zero: tensor<f32>) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %r:2 = exg.for %i = %c0 to %c9 step %c1 carry (%rows = %init, %sum = %zero) : tensor<?xf32>, tensor<f32> {
    %next:2 = exg.call @append(%rows, %row) : (tensor<?xf32>, tensor<1xf32>) -> (tensor<?xf32>, tensor<f32>)
    exg.yield %next#0, %next#1 : tensor<?xf32>, tensor<f32>
  }
  exg.return %r#1 : tensor<f32>
}
exg.graph private @append(%rows: tensor<?xf32>, %row: tensor<1xf32>) -> (tensor<?xf32>, tensor<f32>) {
  %longer = tensor.concat dim(0) %rows, %row : (tensor<?xf32>, tensor<1xf32>) -> tensor<?xf32>
  %sum = exg.reduce sum %longer axes [0] : tensor<?xf32> -> tensor<f32>
  exg.return %longer, %sum : tensor<?xf32>, tensor<f32>
}
