// RUN: exg-opt %s --exg-import | FileCheck %s --implicit-check-not=tosa. \
// RUN:   --implicit-check-not=exg.require

// Inexact rounding is single rounding, and valid constants need no check.
// CHECK-LABEL: @inexact_rescale
// CHECK-NOT:     arith.select
// CHECK:         arith.shrsi
func.func @inexact_rescale(%x: tensor<4xi32>) -> tensor<4xi32> {
  %multiplier = "tosa.const"() {values = dense<77> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<40> : tensor<1xi8>} : () -> tensor<1xi8>
  %zp = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %r = tosa.rescale %x, %multiplier, %shift, %zp, %zp
      {scale32 = true, rounding_mode = INEXACT_ROUND, per_channel = false,
       input_unsigned = false, output_unsigned = false}
      : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi32>)
      -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// The scale is checked, and each zero point is as signed as its tensor.
// CHECK-LABEL: @run_time_rescale
// CHECK:         exg.require {{.*}} "the multiplier
// CHECK:         exg.require {{.*}} "the shift
// CHECK:         %[[IN:.+]] = tensor.extract %arg3
// CHECK:         arith.extui %[[IN]]
// CHECK:         %[[OUT:.+]] = tensor.extract %arg3
// CHECK:         arith.extsi %[[OUT]]
func.func @run_time_rescale(%x: tensor<4xi8>, %multiplier: tensor<1xi32>,
                            %shift: tensor<1xi8>, %zp: tensor<1xi8>) -> tensor<4xi8> {
  %r = tosa.rescale %x, %multiplier, %shift, %zp, %zp
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false,
       input_unsigned = true, output_unsigned = false}
      : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<4xi8>
  return %r : tensor<4xi8>
}

// CHECK-LABEL: @run_time_shift
// CHECK:         exg.require {{.*}} "the shift
// CHECK:         arith.muli {{.*}} : i64
// CHECK:         exg.require {{.*}} "the shift
// CHECK:         arith.muli {{.*}} : i32
func.func @run_time_shift(%a: tensor<2x3x1xi32>, %b: tensor<2x3x1xi16>, %shift: tensor<1xi8>)
    -> (tensor<2x3x1xi32>, tensor<2x3x1xi32>) {
  %p = tosa.mul %a, %a, %shift
      : (tensor<2x3x1xi32>, tensor<2x3x1xi32>, tensor<1xi8>) -> tensor<2x3x1xi32>
  %q = tosa.mul %b, %b, %shift
      : (tensor<2x3x1xi16>, tensor<2x3x1xi16>, tensor<1xi8>) -> tensor<2x3x1xi32>
  return %p, %q : tensor<2x3x1xi32>, tensor<2x3x1xi32>
}

// CHECK-LABEL: @run_time_zero_points
// CHECK-COUNT-2: arith.subi {{.*}} : i16
// CHECK:         linalg.batch_matmul ins({{.*}} : tensor<1x2x2xi16>, tensor<1x2x2xi16>)
func.func @run_time_zero_points(%a: tensor<1x2x2xi8>, %zp: tensor<1xi8>) -> tensor<1x2x2xi32> {
  %r = tosa.matmul %a, %a, %zp, %zp
      : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  return %r : tensor<1x2x2xi32>
}

// CHECK-LABEL: @zero_points_of_floats
// CHECK-COUNT-2: exg.require {{.*}} "only 8-bit integers may have a zero point"
// CHECK:         arith.negf
func.func @zero_points_of_floats(%x: tensor<4xf32>, %zp: tensor<1xf32>) -> tensor<4xf32> {
  %r = tosa.negate %x, %zp, %zp : (tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// The weights are widened before they are padded to a multiple of the stride.
// CHECK-LABEL: @transpose_conv2d_of_two_widths
// CHECK:         tensor<1x3x1x1xi16> to tensor<1x4x1x1xi16>
func.func @transpose_conv2d_of_two_widths(%x: tensor<1x3x1x1xi16>, %w: tensor<1x3x1x1xi8>,
                                          %bias: tensor<1xi48>) -> tensor<1x7x1x1xi48> {
  %x_zp = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %w_zp = "tosa.const"() {values = dense<9> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.transpose_conv2d %x, %w, %bias, %x_zp, %w_zp
      {acc_type = i48, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 1>}
      : (tensor<1x3x1x1xi16>, tensor<1x3x1x1xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>)
      -> tensor<1x7x1x1xi48>
  return %r : tensor<1x7x1x1xi48>
}

// CHECK-LABEL: @resize_of_one_pixel
// CHECK-COUNT-2: arith.muli {{.*}} : i48
func.func @resize_of_one_pixel(%x: tensor<1x1x1x2xi16>) -> tensor<1x1x1x2xi48> {
  %scale = tosa.const_shape {values = dense<[3, 1, 4, 1]> : tensor<4xindex>}
      : () -> !tosa.shape<4>
  %zero = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %scale, %zero, %zero {mode = BILINEAR}
      : (tensor<1x1x1x2xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>)
      -> tensor<1x1x1x2xi48>
  return %r : tensor<1x1x1x2xi48>
}
