// RUN: exg-opt %s --exg-expand-sequences --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not='= exg.'

// Broadcasting is only an indexing map.
// CHECK-LABEL: @elementwise(
// CHECK:         (d0, d1) -> (d0, 0)
// CHECK-SAME:    (d0, d1) -> (d1)
// CHECK-SAME:    ins(%arg0, %arg1 :
// CHECK:         arith.subf %in, %in_
exg.graph @elementwise(%x: tensor<2x1xf32>, %y: tensor<3xf32>) -> tensor<2x3xf32> {
  %r = exg.elementwise sub %x, %y : tensor<2x1xf32>, tensor<3xf32> -> tensor<2x3xf32>
  exg.return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @signed(
// CHECK:         arith.divsi
exg.graph @signed(%x: tensor<4xi8>, %y: tensor<4xi8>) -> tensor<4xi8> {
  %r = exg.elementwise div %x, %y : tensor<4xi8>, tensor<4xi8> -> tensor<4xi8>
  exg.return %r : tensor<4xi8>
}

// CHECK-LABEL: @keeps_nan(
// CHECK:         arith.maximumf
exg.graph @keeps_nan(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = exg.elementwise relu %x : tensor<4xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @unequal_nan(
// CHECK:         arith.cmpf une
exg.graph @unequal_nan(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xi1> {
  %r = exg.elementwise ne %x, %y : tensor<4xf32>, tensor<4xf32> -> tensor<4xi1>
  exg.return %r : tensor<4xi1>
}

// CHECK-LABEL: @round(
// CHECK:         math.roundeven
exg.graph @round(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = exg.elementwise round %x : tensor<4xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @cast_saturates(
// CHECK:         arith.fptosi
// CHECK:         arith.cmpf oge
// CHECK:         arith.cmpf ole
// CHECK:         arith.cmpf une
exg.graph @cast_saturates(%x: tensor<4xf32>) -> tensor<4xi8> {
  %r = exg.cast %x : tensor<4xf32> -> tensor<4xi8>
  exg.return %r : tensor<4xi8>
}

// CHECK-LABEL: @cast_truth(
// CHECK:         arith.extui
exg.graph @cast_truth(%x: tensor<4xi1>) -> tensor<4xi32> {
  %r = exg.cast %x : tensor<4xi1> -> tensor<4xi32>
  exg.return %r : tensor<4xi32>
}

// CHECK-LABEL: @cast_to_truth(
// CHECK:         arith.cmpi ne
exg.graph @cast_to_truth(%x: tensor<4xi32>) -> tensor<4xi1> {
  %r = exg.cast %x : tensor<4xi32> -> tensor<4xi1>
  exg.return %r : tensor<4xi1>
}

// CHECK-LABEL: @reduce(
// CHECK:         arith.constant 0xFF800000
// CHECK:         ["reduction", "parallel"]
// CHECK:         arith.maximumf
exg.graph @reduce(%x: tensor<2x3xf32>) -> tensor<3xf32> {
  %r = exg.reduce max %x axes [0] : tensor<2x3xf32> -> tensor<3xf32>
  exg.return %r : tensor<3xf32>
}

// Narrow floats are combined in f32.
// CHECK-LABEL: @mean(
// CHECK:         ["reduction"]
// CHECK:         arith.addf {{.*}} : f32
// CHECK:         arith.divf {{.*}} : f32
// CHECK:         arith.truncf
exg.graph @mean(%x: tensor<5xf16>) -> tensor<f16> {
  %r = exg.reduce mean %x axes [0] : tensor<5xf16> -> tensor<f16>
  exg.return %r : tensor<f16>
}

// CHECK-LABEL: @sum_squares(
// CHECK:         arith.mulf %in, %in
exg.graph @sum_squares(%x: tensor<1xf32>) -> tensor<1xf32> {
  %r = exg.reduce sum_squares %x axes [0] keep_dims : tensor<1xf32> -> tensor<1xf32>
  exg.return %r : tensor<1xf32>
}

// CHECK-LABEL: @reshape(
// CHECK:         tensor.collapse_shape %arg0
// CHECK:         tensor.expand_shape
exg.graph @reshape(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %r = exg.reshape %x : tensor<2x3xf32> -> tensor<3x2xf32>
  exg.return %r : tensor<3x2xf32>
}

// CHECK-LABEL: @broadcast(
// CHECK:         (d0, d1) -> (d1)
// CHECK:         linalg.yield %in
exg.graph @broadcast(%x: tensor<3xf32>) -> tensor<2x3xf32> {
  %r = exg.broadcast %x : tensor<3xf32> -> tensor<2x3xf32>
  exg.return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @transpose(
// CHECK:         linalg.generic
// CHECK-SAME:    (d0, d1) -> (d1, d0)
exg.graph @transpose(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %r = exg.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  exg.return %r : tensor<3x2xf32>
}

// CHECK-LABEL: @concat(
// CHECK:         tensor.insert_slice %arg0 into %{{.+}}[0] [2]
// CHECK:         tensor.insert_slice %arg1 into %{{.+}}[2] [3]
exg.graph @concat(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<5xf32> {
  %r = exg.concat %x, %y axis 0 : tensor<2xf32>, tensor<3xf32> -> tensor<5xf32>
  exg.return %r : tensor<5xf32>
}

// CHECK-LABEL: @pad(
// CHECK:         %[[VALUE:.+]] = arith.constant -1 : i8
// CHECK:         tensor.pad %arg0 low[1] high[2]
// CHECK:         tensor.yield %[[VALUE]]
exg.graph @pad(%x: tensor<4xi8>) -> tensor<7xi8> {
  %r = exg.pad %x low [1] high [2] value (-1 : i8) : tensor<4xi8> -> tensor<7xi8>
  exg.return %r : tensor<7xi8>
}

// CHECK-LABEL: @slice(
// CHECK:         tensor.extract_slice %arg0[1] [2] [1]
exg.graph @slice(%x: tensor<4xf32>) -> tensor<2xf32> {
  %r = exg.slice %x offsets [1] sizes [2] : tensor<4xf32> -> tensor<2xf32>
  exg.return %r : tensor<2xf32>
}

// CHECK-LABEL: @matmul(
// CHECK:         (d0, d1, d2) -> (d0, d2)
// CHECK-SAME:    (d0, d1, d2) -> (d2, d1)
// CHECK:         arith.mulf {{.*}} : f32
// CHECK:         arith.addf {{.*}} : f32
// CHECK:         arith.truncf
exg.graph @matmul(%x: tensor<2x3xbf16>, %y: tensor<3x4xbf16>) -> tensor<2x4xbf16> {
  %r = exg.matmul %x, %y : tensor<2x3xbf16>, tensor<3x4xbf16> -> tensor<2x4xbf16>
  exg.return %r : tensor<2x4xbf16>
}

// CHECK-LABEL: @conv(
// CHECK:         tensor.pad %arg0 low[0, 1, 0] high[0, 0, 0]
// CHECK:         (d0, d1 * 2 + d3 * 3, d4)
// CHECK:         arith.mulf
// CHECK:         ins(%{{.+}}, %arg2 :
// CHECK:         arith.addf
exg.graph @conv(%x: tensor<1x8x3xf32>, %w: tensor<4x2x3xf32>, %b: tensor<4xf32>)
    -> tensor<1x3x4xf32> {
  %r = exg.conv %x, %w bias %b strides [2] dilations [3] low [1]
      : (tensor<1x8x3xf32>, tensor<4x2x3xf32>, tensor<4xf32>) -> tensor<1x3x4xf32>
  exg.return %r : tensor<1x3x4xf32>
}

// CHECK-LABEL: @grouped_conv(
// CHECK-NOT:     tensor.pad
// CHECK:         into tensor<1x8x2x3xf32>
// CHECK:         into tensor<2x2x3x3xf32>
// CHECK:         arith.mulf
// CHECK:         tensor.collapse_shape
exg.graph @grouped_conv(%x: tensor<1x8x6xf32>, %w: tensor<4x3x3xf32>)
    -> tensor<1x6x4xf32> {
  %r = exg.conv %x, %w groups 2
      : (tensor<1x8x6xf32>, tensor<4x3x3xf32>) -> tensor<1x6x4xf32>
  exg.return %r : tensor<1x6x4xf32>
}

// Padding never wins.
// CHECK-LABEL: @max_pool(
// CHECK:         %[[LOWEST:.+]] = arith.constant -128
// CHECK:         tensor.yield %[[LOWEST]]
// CHECK:         arith.maxsi
exg.graph @max_pool(%x: tensor<1x4x3xi8>) -> tensor<1x4x3xi8> {
  %r = exg.pool max %x window [2] low [1] : tensor<1x4x3xi8> -> tensor<1x4x3xi8>
  exg.return %r : tensor<1x4x3xi8>
}

// Ones are pooled too, to count what is no padding.
// CHECK-LABEL: @average_pool(
// CHECK:         tensor.pad %arg0
// CHECK:         to tensor<1x5x1xf32>
// CHECK:         arith.divf
exg.graph @average_pool(%x: tensor<1x4x3xf32>) -> tensor<1x4x3xf32> {
  %r = exg.pool average %x window [2] low [1] : tensor<1x4x3xf32> -> tensor<1x4x3xf32>
  exg.return %r : tensor<1x4x3xf32>
}
