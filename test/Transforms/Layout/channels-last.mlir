// DEFINE: %{simplify} = exg-opt %s --exg-set-target=cpu=generic --exg-expand-sequences --exg-simplify
// RUN: %{simplify} --exg-assign-layouts | FileCheck %s
// RUN: %{simplify} --exg-assign-layouts=scratch-budget=0 | FileCheck %s --check-prefix=NONE

// NONE-NOT: tensor<2x5x7x

!Image = tensor<2x8x5x7xf32>
!Filter = tensor<8x8x1x1xf32>

// Only the argument and the result have the program's order.
// CHECK-LABEL: @chain
// CHECK:         "reduction"{{.*}} outs(%{{.+}} : tensor<2x5x7x8xf32>)
// CHECK-NOT:     tensor<2x8x
// CHECK:         math.tanh
// CHECK-NOT:     tensor<2x8x
// CHECK:         tensor.pad {{.*}}low[0, 1, 2, 0] high[0, 1, 0, 0]
// CHECK:         "reduction"{{.*}} ins(%{{.+}} : tensor<2x7x9x8xf32>, {{.*}} outs(%{{.+}} : tensor<2x5x7x8xf32>)
// CHECK:         ins(%{{.+}} : tensor<2x5x7x8xf32>) outs(%{{.+}} : tensor<2x8x5x7xf32>)
exg.graph @chain(%x: !Image, %w: !Filter, %v: tensor<8x8x3x3xf32>) -> !Image {
  %y = exg.conv %x, %w channels_first : (!Image, !Filter) -> !Image
  %t = math.tanh %y : !Image
  %r = exg.conv %t, %v low [1, 2] high [1, 0] channels_first : (!Image, tensor<8x8x3x3xf32>) -> !Image
  exg.return %r : !Image
}

// A group and its channels both go last.
// CHECK-LABEL: @groups
// CHECK:         "reduction"{{.*}} outs(%{{.+}} : tensor<2x5x7x2x4xf32>)
exg.graph @groups(%x: !Image, %w: tensor<8x4x3x3xf32>) -> !Image {
  %r = exg.conv %x, %w low [1, 1] high [1, 1] channels_first groups 2 : (!Image, tensor<8x4x3x3xf32>) -> !Image
  exg.return %r : !Image
}

// CHECK-LABEL: @depthwise
// CHECK:         "reduction"{{.*}} outs(%{{.+}} : tensor<2x5x7x8{{(x1)?}}xf32>)
exg.graph @depthwise(%x: !Image, %w: tensor<8x1x3x3xf32>) -> !Image {
  %r = exg.conv %x, %w low [1, 1] high [1, 1] channels_first groups 8 : (!Image, tensor<8x1x3x3xf32>) -> !Image
  exg.return %r : !Image
}

// The first part decides, and the other is transposed to suit it.
// CHECK-LABEL: @concat_slice_pool
// CHECK:         tensor.insert_slice {{.*}}[0, 0, 0, 0] [2, 5, 7, 8]
// CHECK:         tensor.insert_slice {{.*}}[0, 0, 0, 8] [2, 5, 7, 8]
// CHECK:         tensor.extract_slice {{.*}}[0, 1, 0, 3] [2, 4, 6, 9]
// CHECK:         "reduction"{{.*}} outs(%{{.+}} : tensor<2x2x3x9xf32>)
exg.graph @concat_slice_pool(%x: !Image, %w: !Filter) -> tensor<2x9x2x3xf32> {
  %y = exg.conv %x, %w channels_first : (!Image, !Filter) -> !Image
  %c = exg.concat %y, %x axis 1 : !Image, !Image -> tensor<2x16x5x7xf32>
  %s = exg.slice %c offsets [0, 3, 1, 0] sizes [2, 9, 4, 6] : tensor<2x16x5x7xf32> -> tensor<2x9x4x6xf32>
  %r = exg.pool max %s window [2, 2] strides [2, 2] channels_first : tensor<2x9x4x6xf32> -> tensor<2x9x2x3xf32>
  exg.return %r : tensor<2x9x2x3xf32>
}

// The next convolution reads the stored image, and flattening reads a transpose.
// CHECK-LABEL: @both_orders
// CHECK:         %[[LAST:.+]] = linalg.generic {{.*}}"reduction"{{.*}} outs(%{{.+}} : tensor<2x5x7x8xf32>)
// CHECK:         %[[FIRST:.+]] = linalg.generic {{.*}} ins(%[[LAST]] : {{.*}} outs(%{{.+}} : tensor<2x8x5x7xf32>)
// CHECK:         "reduction"{{.*}} ins(%[[LAST]],
// CHECK:         tensor.collapse_shape %[[FIRST]]
exg.graph @both_orders(%x: !Image, %w: !Filter, %v: tensor<8x8x2x2xf32>)
    -> (tensor<2x8x4x6xf32>, tensor<2x280xf32>) {
  %y = exg.conv %x, %w channels_first : (!Image, !Filter) -> !Image
  %z = exg.conv %y, %v channels_first : (!Image, tensor<8x8x2x2xf32>) -> tensor<2x8x4x6xf32>
  %flat = exg.reshape %y : !Image -> tensor<2x280xf32>
  exg.return %z, %flat : tensor<2x8x4x6xf32>, tensor<2x280xf32>
}

// Three channels do not fill a vector.
// CHECK-LABEL: @few_features
// CHECK:         "reduction"{{.*}} outs(%{{.+}} : tensor<2x3x4x6xf32>)
exg.graph @few_features(%x: !Image, %w: tensor<3x8x2x2xf32>) -> tensor<2x3x4x6xf32> {
  %r = exg.conv %x, %w channels_first : (!Image, tensor<3x8x2x2xf32>) -> tensor<2x3x4x6xf32>
  exg.return %r : tensor<2x3x4x6xf32>
}
