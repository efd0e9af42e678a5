// RUN: exg-opt %s --exg-expand-sequences \
// RUN:   | FileCheck %s --implicit-check-not=exg.sort --implicit-check-not=exg.top_k \
// RUN:       --implicit-check-not=exg.require

// The passes of the merge sort are a loop. The values are then read at the
// positions that it found, without a check.
// CHECK-LABEL: @long_sort(
// CHECK:         exg.for
// CHECK:         %[[VALUES:.+]] = linalg.generic {{.*}} ins(%[[POSITIONS:.+]] : tensor<1x5000xi64>) outs(%{{.+}} : tensor<1x5000xf32>)
// CHECK:           tensor.extract %arg0[
// CHECK:         exg.return %[[VALUES]], %[[POSITIONS]]
exg.graph @long_sort(%x: tensor<1x5000xf32>) -> (tensor<1x5000xf32>, tensor<1x5000xi64>) {
  %v, %i = exg.sort %x axis 1 : tensor<1x5000xf32> -> tensor<1x5000xf32>, tensor<1x5000xi64>
  exg.return %v, %i : tensor<1x5000xf32>, tensor<1x5000xi64>
}

// A few of many are found by a tournament: reductions come ahead of any sort.
// CHECK-LABEL: @tournament(
// CHECK-NOT:     exg.for
// CHECK:         "reduction"
// CHECK:         exg.for
exg.graph @tournament(%x: tensor<1x100000xf32>) -> tensor<1x50xi64> {
  %v, %i = exg.top_k 50 of %x axis 1 : tensor<1x100000xf32> -> tensor<1x50xf32>, tensor<1x50xi64>
  exg.return %i : tensor<1x50xi64>
}

// CHECK-LABEL: @none(
// CHECK-NOT:     linalg.generic
// CHECK:         exg.return
exg.graph @none(%x: tensor<9xf32>) -> (tensor<0xf32>, tensor<0xi64>) {
  %v, %i = exg.top_k 0 of %x axis 0 : tensor<9xf32> -> tensor<0xf32>, tensor<0xi64>
  exg.return %v, %i : tensor<0xf32>, tensor<0xi64>
}
