// REQUIRES: cuda-toolkit
// RUN: exg-opt %s --exg-to-gpu=format=nvvm | exg-opt --exg-embed-gpu \
// RUN:   | FileCheck %s --implicit-check-not='.extern .func'

// The function is linked in, so the PTX stands alone.
// CHECK: @exg_device_image("{{.*}}ex2.approx
exg.graph @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = math.exp %x : tensor<4xf32>
  exg.return %r : tensor<4xf32>
}
