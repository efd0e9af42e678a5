// DEFINE: %{simplify} = exg-opt %s --exg-set-target=cpu=generic --exg-expand-sequences --exg-simplify \
// DEFINE:   --mlir-elide-resource-strings-if-larger=8
// RUN: %{simplify} --exg-assign-layouts=winograd | FileCheck %s --implicit-check-not=exg.if
// RUN: %{simplify} --exg-assign-layouts | FileCheck %s --check-prefix=LOCAL
// RUN: %{simplify} --exg-assign-layouts=scratch-budget=0 | FileCheck %s --check-prefix=NONE

// NONE-NOT: exg.if

// By default no tile has 6x6 samples.
// LOCAL-NOT: tensor<36x
// LOCAL:     tensor<16x2x
// LOCAL-NOT: tensor<36x

!Image = tensor<2x11x15x32xf32>
!Filter = tensor<32x3x3x32xf32>

// Each of the 24 tiles has 6x6 samples. An image that is not safely finite is
// convolved directly, and either result is cut from whole tiles.
// CHECK-LABEL: @tiles_of_four
// CHECK:         math.absf
// CHECK:         %[[SAFE:.+]] = arith.cmpi slt
// CHECK:         %[[SUMS:.+]] = exg.if %[[SAFE]] -> tensor<2x12x16x32xf32>
// CHECK:           "reduction"{{.*}} outs(%{{.+}} : tensor<36x2x12x32xf32>)
// CHECK:         } else {
// CHECK:           "reduction"{{.*}} outs(%{{.+}} : tensor<2x11x15x32xf32>)
// CHECK:         tensor.extract_slice %[[SUMS]][0, 0, 0, 0] [2, 11, 15, 32]
exg.graph @tiles_of_four(%x: !Image) -> !Image {
  %w = arith.constant dense<0.5> : !Filter
  %r = exg.conv %x, %w low [1, 1] high [1, 1] : (!Image, !Filter) -> !Image
  exg.return %r : !Image
}

// Larger tiles would lie half outside this image.
// CHECK-LABEL: @tiles_of_two
// CHECK:         exg.if
// CHECK:           "reduction"{{.*}} outs(%{{.+}} : tensor<16x1x32x32xf32>)
exg.graph @tiles_of_two(%x: tensor<1x4x66x32xf32>) -> tensor<1x2x64x32xf32> {
  %w = arith.constant dense<0.5> : !Filter
  %r = exg.conv %x, %w : (tensor<1x4x66x32xf32>, !Filter) -> tensor<1x2x64x32xf32>
  exg.return %r : tensor<1x2x64x32xf32>
}

// The samples of one row of tiles fill the cache. The window along the depth stays in the product.
// CHECK-LABEL: @bands
// CHECK:         exg.if
// CHECK:           exg.for %{{.+}} = %c0{{.*}} to %c8{{.*}} step %c1
// CHECK:             "reduction"{{.*}} ins(%{{.+}} : tensor<36x1x10x8x32xf32>, tensor<36x4x3x32x8xf32>)
exg.graph @bands(%x: tensor<1x8x32x32x32xf32>) -> tensor<1x8x32x32x32xf32> {
  %w = arith.constant dense<0.5> : tensor<32x3x3x3x32xf32>
  %r = exg.conv %x, %w low [1, 1, 1] high [1, 1, 1]
      : (tensor<1x8x32x32x32xf32>, tensor<32x3x3x3x32xf32>) -> tensor<1x8x32x32x32xf32>
  exg.return %r : tensor<1x8x32x32x32xf32>
}

// All others stay direct.
// CHECK-LABEL: @few_tiles
exg.graph @few_tiles(%x: tensor<1x5x5x32xf32>) -> tensor<1x3x3x32xf32> {
  %w = arith.constant dense<0.5> : !Filter
  %r = exg.conv %x, %w : (tensor<1x5x5x32xf32>, !Filter) -> tensor<1x3x3x32xf32>
  exg.return %r : tensor<1x3x3x32xf32>
}

// CHECK-LABEL: @unknown_filter
exg.graph @unknown_filter(%x: !Image, %w: !Filter) -> !Image {
  %r = exg.conv %x, %w low [1, 1] high [1, 1] : (!Image, !Filter) -> !Image
  exg.return %r : !Image
}

// CHECK-LABEL: @infinite_filter
exg.graph @infinite_filter(%x: !Image) -> !Image {
  %w = arith.constant dense<0x7F800000> : !Filter
  %r = exg.conv %x, %w low [1, 1] high [1, 1] : (!Image, !Filter) -> !Image
  exg.return %r : !Image
}

// CHECK-LABEL: @strides
exg.graph @strides(%x: tensor<2x23x31x32xf32>) -> !Image {
  %w = arith.constant dense<0.5> : !Filter
  %r = exg.conv %x, %w strides [2, 2] : (tensor<2x23x31x32xf32>, !Filter) -> !Image
  exg.return %r : !Image
}

// CHECK-LABEL: @dilations
exg.graph @dilations(%x: !Image) -> !Image {
  %w = arith.constant dense<0.5> : !Filter
  %r = exg.conv %x, %w dilations [2, 2] low [2, 2] high [2, 2] : (!Image, !Filter) -> !Image
  exg.return %r : !Image
}
