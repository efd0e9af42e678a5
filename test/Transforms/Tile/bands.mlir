// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse --exg-tile=tile-bytes=4096 --split-input-file \
// RUN:   | FileCheck %s

// The wide tensor ahead of the window exists only as 18 of its rows, two of them halo. The first band and the last have
// a row of padding instead.
// CHECK-LABEL: @expand_and_pool(
// CHECK-NOT:     tensor<1x80x56xf32>
// CHECK:         tensor.extract_slice %arg0[0, 0, 0] [1, 17, 4]
// CHECK:         tensor.pad %{{.+}} low[0, 1, 0] high[0, 0, 0]
// CHECK:         exg.for %{{.+}} = %c0{{.*}} to %c48{{.*}} step %c16
// CHECK:           tensor.extract_slice %arg0[0, %{{.+}}, 0] [1, 18, 4]
// CHECK:           tensor.pad %{{.+}} low[0, 0, 0] high[0, 0, 0]
// CHECK:           tensor.insert_slice {{.*}} tensor<1x16x4xf32> into tensor<1x80x4xf32>
// CHECK:         tensor.extract_slice %arg0[0, 63, 0] [1, 17, 4]
// CHECK:         tensor.pad %{{.+}} low[0, 0, 0] high[0, 1, 0]
// CHECK-NOT:     tensor<1x80x56xf32>
exg.graph @expand_and_pool(%x: tensor<1x80x4xf32>, %up: tensor<4x56xf32>, %down: tensor<56x4xf32>) -> tensor<1x80x4xf32> {
  %wide = exg.matmul %x, %up : tensor<1x80x4xf32>, tensor<4x56xf32> -> tensor<1x80x56xf32>
  %pooled = exg.pool max %wide window [3] strides [1] low [1] high [1] : tensor<1x80x56xf32> -> tensor<1x80x56xf32>
  %y = exg.matmul %pooled, %down : tensor<1x80x56xf32>, tensor<56x4xf32> -> tensor<1x80x4xf32>
  exg.return %y : tensor<1x80x4xf32>
}

// -----

// Bands that fit would compute most rows of the product twice.
// CHECK-LABEL: @long_window(
// CHECK-NOT:     exg.for
exg.graph @long_window(%x: tensor<1x80x64xf32>, %up: tensor<64x56xf32>) -> tensor<1x50x56xf32> {
  %wide = exg.matmul %x, %up : tensor<1x80x64xf32>, tensor<64x56xf32> -> tensor<1x80x56xf32>
  %y = exg.pool max %wide window [31] strides [1] : tensor<1x80x56xf32> -> tensor<1x50x56xf32>
  exg.return %y : tensor<1x50x56xf32>
}
