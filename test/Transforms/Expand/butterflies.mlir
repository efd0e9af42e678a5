// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s

// 48 is 8 times 6, and a butterfly gives two parts of each number.
// CHECK-LABEL: @many_signals(
// CHECK-NOT:     "reduction"
// CHECK:         %{{.+}}:16 = linalg.generic
// CHECK:         %{{.+}}:12 = linalg.generic
// CHECK-NOT:     "reduction"
exg.graph @many_signals(%x: tensor<48x16xf32>) -> tensor<48x16xf32> {
  %re, %im = exg.fft %x, %x axis 0 : tensor<48x16xf32>, tensor<48x16xf32> -> tensor<48x16xf32>, tensor<48x16xf32>
  exg.return %re : tensor<48x16xf32>
}

// CHECK-LABEL: @few_signals(
// CHECK:         "reduction"
exg.graph @few_signals(%x: tensor<48x2xf32>) -> tensor<48x2xf32> {
  %re, %im = exg.fft %x, %x axis 0 : tensor<48x2xf32>, tensor<48x2xf32> -> tensor<48x2xf32>, tensor<48x2xf32>
  exg.return %re : tensor<48x2xf32>
}
