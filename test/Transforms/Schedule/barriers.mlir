// RUN: exg-opt %s --exg-schedule | FileCheck %s

// Run first, the reduction would free %large before %other is made. But it may rely on the barrier.
// CHECK-LABEL: @stays_behind(
// CHECK:         exg.admit
// CHECK:         linalg.reduce
exg.graph @stays_behind(%x: tensor<4096xf32>, %init: tensor<f32>, %i: index) -> tensor<f32> {
  %large = math.exp %x : tensor<4096xf32>
  %early = tensor.extract %large[%i] : tensor<4096xf32>
  %other = math.log %x : tensor<4096xf32>
  %element = tensor.extract %other[%i] : tensor<4096xf32>
  %is_fine = arith.cmpf ord, %element, %early : f32
  exg.admit %is_fine, "it must be a number"
  %sum = linalg.reduce { arith.addf } ins(%large : tensor<4096xf32>) outs(%init : tensor<f32>) dimensions = [0]
  exg.return %sum : tensor<f32>
}
