// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @matmul(
// CHECK-NEXT:    exg.matmul %arg0, %arg1 :
exg.graph @matmul(%x: tensor<5x1x2x3xf32>, %y: tensor<6x3x4xf32>) {
  %r = exg.matmul %x, %y : tensor<5x1x2x3xf32>, tensor<6x3x4xf32> -> tensor<5x6x2x4xf32>
  exg.return
}

// CHECK-LABEL: @matmul_row(
// CHECK-NEXT:    exg.matmul %arg0, %arg1 :
exg.graph @matmul_row(%x: tensor<3xi32>, %y: tensor<5x3x4xi32>) {
  %r = exg.matmul %x, %y : tensor<3xi32>, tensor<5x3x4xi32> -> tensor<5x4xi32>
  exg.return
}

// CHECK-LABEL: @matmul_column(
// CHECK-NEXT:    exg.matmul %arg0, %arg1 :
exg.graph @matmul_column(%x: tensor<2x3xf16>, %y: tensor<3xf16>) {
  %r = exg.matmul %x, %y : tensor<2x3xf16>, tensor<3xf16> -> tensor<2xf16>
  exg.return
}

// CHECK-LABEL: @matmul_vectors(
// CHECK-NEXT:    exg.matmul %arg0, %arg1 :
exg.graph @matmul_vectors(%x: tensor<3xf32>, %y: tensor<3xf32>) {
  %r = exg.matmul %x, %y : tensor<3xf32>, tensor<3xf32> -> tensor<f32>
  exg.return
}

// CHECK-LABEL: @conv(
// CHECK-NEXT:    exg.conv %arg0, %arg1 :
exg.graph @conv(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3xf32>) {
  %r = exg.conv %x, %w : (tensor<1x8x3xf32>, tensor<4x3x3xf32>) -> tensor<1x6x4xf32>
  exg.return
}

// CHECK-LABEL: @conv_strided(
// CHECK-NEXT:    exg.conv %arg0, %arg1 bias %arg2 strides [2, 3] low [1, 0] high [1, 0] :
exg.graph @conv_strided(%x: tensor<1x8x8x3xf32>, %w: tensor<4x3x3x3xf32>,
                        %b: tensor<4xf32>) {
  %r = exg.conv %x, %w bias %b strides [2, 3] low [1, 0] high [1, 0]
      : (tensor<1x8x8x3xf32>, tensor<4x3x3x3xf32>, tensor<4xf32>) -> tensor<1x4x2x4xf32>
  exg.return
}

// CHECK-LABEL: @conv_grouped(
// CHECK-NEXT:    exg.conv %arg0, %arg1 dilations [2] channels_first groups 2 :
exg.graph @conv_grouped(%x: tensor<1x6x8xf32>, %w: tensor<4x3x3xf32>) {
  %r = exg.conv %x, %w dilations [2] channels_first groups 2
      : (tensor<1x6x8xf32>, tensor<4x3x3xf32>) -> tensor<1x4x4xf32>
  exg.return
}

// CHECK-LABEL: @pool_max(
// CHECK-NEXT:    exg.pool max %arg0 window [2, 2] strides [2, 2] :
exg.graph @pool_max(%x: tensor<1x8x9x3xi8>) {
  %r = exg.pool max %x window [2, 2] strides [2, 2]
      : tensor<1x8x9x3xi8> -> tensor<1x4x4x3xi8>
  exg.return
}

// CHECK-LABEL: @pool_average(
// CHECK-NEXT:    exg.pool average %arg0 window [2] dilations [2] low [1] high [2] channels_first count_padding :
exg.graph @pool_average(%x: tensor<1x3x8xf32>) {
  %r = exg.pool average %x window [2] dilations [2] low [1] high [2] channels_first count_padding
      : tensor<1x3x8xf32> -> tensor<1x3x9xf32>
  exg.return
}

// CHECK-LABEL: @mixed_types(
// CHECK-NEXT:    exg.matmul %arg0, %arg0 : {{.*}} -> tensor<4x4x4xi32>
// CHECK-NEXT:    exg.conv %arg1, %arg0 : {{.*}} -> tensor<1x5x4xf32>
exg.graph @mixed_types(%q: tensor<4x4x4xi8>, %x: tensor<1x8x4xf16>) {
  %a = exg.matmul %q, %q : tensor<4x4x4xi8>, tensor<4x4x4xi8> -> tensor<4x4x4xi32>
  %b = exg.conv %x, %q : (tensor<1x8x4xf16>, tensor<4x4x4xi8>) -> tensor<1x5x4xf32>
  exg.return
}
