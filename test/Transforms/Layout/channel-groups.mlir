// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-assign-layouts | FileCheck %s

// The mean is taken for each channel and then for each group, and the image keeps its channels last.
// CHECK-LABEL: @group_norm(
// CHECK-NOT:     tensor<1x2x144xf32>
// CHECK:         "reduction", "reduction"]} ins(%{{.+}} : tensor<1x6x6x8xf32>) outs(%{{.+}} : tensor<1x8xf32>)
// CHECK:         "reduction"]} ins(%{{.+}} : tensor<1x2x4xf32>) outs(%{{.+}} : tensor<1x2x1xf32>)
// CHECK:         ins(%{{.+}} : tensor<1x6x6x8xf32>, tensor<1x8xf32>) outs(%{{.+}} : tensor<1x6x6x8xf32>)
// CHECK-NOT:     tensor<1x2x144xf32>
exg.graph @group_norm(%x: tensor<1x3x8x8xf32>, %w: tensor<8x3x3x3xf32>) -> tensor<1x8x6x6xf32> {
  %image = exg.conv %x, %w channels_first : (tensor<1x3x8x8xf32>, tensor<8x3x3x3xf32>) -> tensor<1x8x6x6xf32>
  %groups = exg.reshape %image : tensor<1x8x6x6xf32> -> tensor<1x2x144xf32>
  %mean = exg.reduce mean %groups axes [2] keep_dims : tensor<1x2x144xf32> -> tensor<1x2x1xf32>
  %centered = exg.elementwise sub %groups, %mean : tensor<1x2x144xf32>, tensor<1x2x1xf32> -> tensor<1x2x144xf32>
  %r = exg.reshape %centered : tensor<1x2x144xf32> -> tensor<1x8x6x6xf32>
  exg.return %r : tensor<1x8x6x6xf32>
}

// CHECK-LABEL: @pixel_shuffle(
// CHECK:         tensor.collapse_shape {{.*}} tensor<1x6x2x6x2x4xf32> into tensor<1x12x12x4xf32>
exg.graph @pixel_shuffle(%x: tensor<1x3x8x8xf32>, %w: tensor<16x3x3x3xf32>) -> tensor<1x4x12x12xf32> {
  %image = exg.conv %x, %w channels_first : (tensor<1x3x8x8xf32>, tensor<16x3x3x3xf32>) -> tensor<1x16x6x6xf32>
  %split = exg.reshape %image : tensor<1x16x6x6xf32> -> tensor<1x4x2x2x6x6xf32>
  %moved = exg.transpose %split [0, 1, 4, 2, 5, 3] : tensor<1x4x2x2x6x6xf32> -> tensor<1x4x6x2x6x2xf32>
  %r = exg.reshape %moved : tensor<1x4x6x2x6x2xf32> -> tensor<1x4x12x12xf32>
  exg.return %r : tensor<1x4x12x12xf32>
}
