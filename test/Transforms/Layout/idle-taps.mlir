// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-assign-layouts --canonicalize | FileCheck %s

// One row meets only the middle row of the filter. Along the width, all taps meet the image.
// CHECK-LABEL: @one_row(
// CHECK:         tensor.pad %arg0 {{.*}}low[0, 0, 1, 0] high[0, 0, 1, 0]
// CHECK:         ins(%{{.+}} : tensor<1x1x6x2xf32>, tensor<1x1x3x2xf32>)
exg.graph @one_row(%x: tensor<1x1x4x2xf32>) -> tensor<1x1x4x1xf32> {
  %w = arith.constant dense<0.5> : tensor<1x3x3x2xf32>
  %r = exg.conv %x, %w low [1, 1] high [1, 1] : (tensor<1x1x4x2xf32>, tensor<1x3x3x2xf32>) -> tensor<1x1x4x1xf32>
  exg.return %r : tensor<1x1x4x1xf32>
}

// CHECK-LABEL: @infinite_filter(
// CHECK:         tensor.pad %arg0 {{.*}}low[0, 1, 1, 0] high[0, 1, 1, 0]
exg.graph @infinite_filter(%x: tensor<1x1x4x2xf32>) -> tensor<1x1x4x1xf32> {
  %w = arith.constant dense<0x7F800000> : tensor<1x3x3x2xf32>
  %r = exg.conv %x, %w low [1, 1] high [1, 1] : (tensor<1x1x4x2xf32>, tensor<1x3x3x2xf32>) -> tensor<1x1x4x1xf32>
  exg.return %r : tensor<1x1x4x1xf32>
}
