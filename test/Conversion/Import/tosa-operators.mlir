// RUN: exg-opt %s --exg-import | FileCheck %s --implicit-check-not=tosa.

// The indices are left for the expansion to check.
// CHECK-LABEL: @gather
// CHECK-SAME:    (%[[TABLE:.+]]: tensor<1x9x4xf32>, %[[IDS:.+]]: tensor<1x3xi32>)
// CHECK-NEXT:    exg.gather %[[TABLE]][%[[IDS]]] axis 1 batch_dims 1
func.func @gather(%table: tensor<1x9x4xf32>, %ids: tensor<1x3xi32>)
    -> tensor<1x3x4xf32> {
  %r = tosa.gather %table, %ids
      : (tensor<1x9x4xf32>, tensor<1x3xi32>) -> tensor<1x3x4xf32>
  return %r : tensor<1x3x4xf32>
}

// CHECK-LABEL: @scatter
// CHECK-SAME:    (%[[TABLE:.+]]: tensor<1x9x4xf32>, %[[IDS:.+]]: tensor<1x3xi32>, %[[NEW:.+]]: tensor<1x3x4xf32>)
// CHECK-NEXT:    exg.scatter %[[NEW]] into %[[TABLE]][%[[IDS]]] axis 1 batch_dims 1
func.func @scatter(%table: tensor<1x9x4xf32>, %ids: tensor<1x3xi32>,
                   %new: tensor<1x3x4xf32>) -> tensor<1x9x4xf32> {
  %r = tosa.scatter %table, %ids, %new
      : (tensor<1x9x4xf32>, tensor<1x3xi32>, tensor<1x3x4xf32>) -> tensor<1x9x4xf32>
  return %r : tensor<1x9x4xf32>
}

// Shape operands disappear with their users.
// CHECK-LABEL: @reshape
// CHECK:         tensor.collapse_shape
func.func @reshape(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %shape = tosa.const_shape {values = dense<6> : tensor<1xindex>}
      : () -> !tosa.shape<1>
  %r = tosa.reshape %x, %shape : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// x * 0 is not folded, since x may be NaN.
// CHECK-LABEL: @times_zero
// CHECK:         arith.mulf
func.func @times_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<4xf32>} : () -> tensor<4xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %x, %zero, %shift
      : (tensor<4xf32>, tensor<4xf32>, tensor<1xi8>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// A maximum starts from -inf and a minimum from +inf.
// CHECK-LABEL: @extremes
// CHECK:         %[[LOW:.+]] = arith.constant 0xFF800000 : f32
// CHECK:         linalg.fill ins(%[[LOW]] :
// CHECK:         %[[HIGH:.+]] = arith.constant 0x7F800000 : f32
// CHECK:         linalg.fill ins(%[[HIGH]] :
func.func @extremes(%x: tensor<4xf32>) -> (tensor<1xf32>, tensor<1xf32>) {
  %max = tosa.reduce_max %x {axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
  %min = tosa.reduce_min %x {axis = 0 : i32} : (tensor<4xf32>) -> tensor<1xf32>
  return %max, %min : tensor<1xf32>, tensor<1xf32>
}

// A negative coordinate rounds down.
// CHECK-LABEL: @resize
// CHECK-NOT:     arith.divsi
// CHECK:         arith.floordivsi
// CHECK-NOT:     arith.divsi
func.func @resize(%x: tensor<1x2x2x1xi8>) -> tensor<1x4x4x1xi32> {
  %scale = tosa.const_shape {values = dense<[4, 2, 4, 2]> : tensor<4xindex>}
      : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<-1> : tensor<2xindex>}
      : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<1> : tensor<2xindex>}
      : () -> !tosa.shape<2>
  %r = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x2x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>)
      -> tensor<1x4x4x1xi32>
  return %r : tensor<1x4x4x1xi32>
}

// CHECK-LABEL: @transpose_conv2d
// CHECK:         linalg.conv_2d
func.func @transpose_conv2d(%x: tensor<1x2x2x1xf32>, %w: tensor<1x2x2x1xf32>,
                            %bias: tensor<1xf32>) -> tensor<1x3x3x1xf32> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.transpose_conv2d %x, %w, %bias, %zp, %zp
      {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>,
         tensor<1xf32>) -> tensor<1x3x3x1xf32>
  return %r : tensor<1x3x3x1xf32>
}

// CHECK-LABEL: @max_pool2d_ignoring_nan
// CHECK-COUNT-2: arith.constant 0x7FC00000 : f32
// CHECK:         arith.maxnumf
func.func @max_pool2d_ignoring_nan(%x: tensor<1x1x4x1xf32>) -> tensor<1x1x5x1xf32> {
  %r = tosa.max_pool2d %x {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>,
                           pad = array<i64: 0, 0, 1, 1>, nan_mode = IGNORE}
      : (tensor<1x1x4x1xf32>) -> tensor<1x1x5x1xf32>
  return %r : tensor<1x1x5x1xf32>
}

// No zeros pad the weights: even results take two taps, and odd ones the third.
// CHECK-LABEL: @transpose_conv2d_in_phases
// CHECK:         tensor.extract_slice %arg1[0, 0, 0, 0] [1, 1, 2, 1] [1, 1, 2, 1]
// CHECK:         tensor.insert_slice %{{.+}}[0, 0, 0, 0] [1, 1, 5, 1] [1, 1, 2, 1]
// CHECK:         tensor.extract_slice %arg1[0, 0, 1, 0] [1, 1, 1, 1] [1, 1, 2, 1]
// CHECK:         tensor.insert_slice %{{.+}}[0, 0, 1, 0] [1, 1, 4, 1] [1, 1, 2, 1]
func.func @transpose_conv2d_in_phases(%x: tensor<1x1x4x1xf32>, %w: tensor<1x1x3x1xf32>)
    -> tensor<1x1x9x1xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.transpose_conv2d %x, %w, %zero, %zero, %zero
      {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>,
       stride = array<i64: 1, 2>}
      : (tensor<1x1x4x1xf32>, tensor<1x1x3x1xf32>, tensor<1xf32>, tensor<1xf32>,
         tensor<1xf32>) -> tensor<1x1x9x1xf32>
  return %r : tensor<1x1x9x1xf32>
}

// The weights come from a remainder that is never negative.
// CHECK-LABEL: @resize_floats
// CHECK-NOT:     arith.remsi
// CHECK:         exg.return
func.func @resize_floats(%x: tensor<1x2x2x1xf32>) -> tensor<1x4x4x1xf32> {
  %scale = tosa.const_shape {values = dense<[4, 2, 4, 2]> : tensor<4xindex>}
      : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<-1> : tensor<2xindex>}
      : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<1> : tensor<2xindex>}
      : () -> !tosa.shape<2>
  %r = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x2x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>)
      -> tensor<1x4x4x1xf32>
  return %r : tensor<1x4x4x1xf32>
}
