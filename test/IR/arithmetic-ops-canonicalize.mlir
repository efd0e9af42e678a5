// RUN: exg-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @add_zero(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @add_zero(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c = arith.constant dense<0> : tensor<i32>
  %r = exg.elementwise add %x, %c : tensor<4xi32>, tensor<i32> -> tensor<4xi32>
  exg.return %r : tensor<4xi32>
}

// CHECK-LABEL: @zero_add(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @zero_add(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c = arith.constant dense<0> : tensor<i32>
  %r = exg.elementwise add %c, %x : tensor<i32>, tensor<4xi32> -> tensor<4xi32>
  exg.return %r : tensor<4xi32>
}

// It turns -0 into +0.
// CHECK-LABEL: @add_float_zero(
// CHECK:         exg.elementwise add
exg.graph @add_float_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<0.0> : tensor<f32>
  %r = exg.elementwise add %x, %c : tensor<4xf32>, tensor<f32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @sub_zero(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @sub_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<0.0> : tensor<f32>
  %r = exg.elementwise sub %x, %c : tensor<4xf32>, tensor<f32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// It turns -0 into +0.
// CHECK-LABEL: @sub_negative_zero(
// CHECK:         exg.elementwise sub
exg.graph @sub_negative_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<-0.0> : tensor<f32>
  %r = exg.elementwise sub %x, %c : tensor<4xf32>, tensor<f32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @zero_sub(
// CHECK:         exg.elementwise sub
exg.graph @zero_sub(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<0.0> : tensor<f32>
  %r = exg.elementwise sub %c, %x : tensor<f32>, tensor<4xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @mul_one(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @mul_one(%x: tensor<4xf16>) -> tensor<4xf16> {
  %c = arith.constant dense<1.0> : tensor<f16>
  %r = exg.elementwise mul %x, %c : tensor<4xf16>, tensor<f16> -> tensor<4xf16>
  exg.return %r : tensor<4xf16>
}

// CHECK-LABEL: @one_mul(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @one_mul(%x: tensor<4xi8>) -> tensor<4xi8> {
  %c = arith.constant dense<1> : tensor<i8>
  %r = exg.elementwise mul %c, %x : tensor<i8>, tensor<4xi8> -> tensor<4xi8>
  exg.return %r : tensor<4xi8>
}

// It keeps NaN.
// CHECK-LABEL: @mul_zero(
// CHECK:         exg.elementwise mul
exg.graph @mul_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<0.0> : tensor<f32>
  %r = exg.elementwise mul %x, %c : tensor<4xf32>, tensor<f32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @mul_some_ones(
// CHECK:         exg.elementwise mul
exg.graph @mul_some_ones(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c = arith.constant dense<[1, 1, 1, 2]> : tensor<4xi32>
  %r = exg.elementwise mul %x, %c : tensor<4xi32>, tensor<4xi32> -> tensor<4xi32>
  exg.return %r : tensor<4xi32>
}

// The constant gives the result its shape.
// CHECK-LABEL: @mul_one_broadcasts(
// CHECK:         exg.elementwise mul
exg.graph @mul_one_broadcasts(%x: tensor<4xi32>) -> tensor<2x4xi32> {
  %c = arith.constant dense<1> : tensor<2x1xi32>
  %r = exg.elementwise mul %x, %c : tensor<4xi32>, tensor<2x1xi32> -> tensor<2x4xi32>
  exg.return %r : tensor<2x4xi32>
}

// CHECK-LABEL: @div_one(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @div_one(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c = arith.constant dense<1> : tensor<i32>
  %r = exg.elementwise div %x, %c : tensor<4xi32>, tensor<i32> -> tensor<4xi32>
  exg.return %r : tensor<4xi32>
}

// CHECK-LABEL: @one_div(
// CHECK:         exg.elementwise div
exg.graph @one_div(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<1.0> : tensor<f32>
  %r = exg.elementwise div %c, %x : tensor<f32>, tensor<4xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @mul_minus_one(
// CHECK:         exg.elementwise neg %arg0
exg.graph @mul_minus_one(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<-1.0> : tensor<f32>
  %r = exg.elementwise mul %x, %c : tensor<4xf32>, tensor<f32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @minus_one_mul(
// CHECK:         exg.elementwise neg %arg0
exg.graph @minus_one_mul(%x: tensor<4xi8>) -> tensor<4xi8> {
  %c = arith.constant dense<-1> : tensor<i8>
  %r = exg.elementwise mul %c, %x : tensor<i8>, tensor<4xi8> -> tensor<4xi8>
  exg.return %r : tensor<4xi8>
}

// CHECK-LABEL: @mul_minus_one_broadcasts(
// CHECK:         exg.elementwise mul
exg.graph @mul_minus_one_broadcasts(%x: tensor<4xi32>) -> tensor<2x4xi32> {
  %c = arith.constant dense<-1> : tensor<2x1xi32>
  %r = exg.elementwise mul %x, %c : tensor<4xi32>, tensor<2x1xi32> -> tensor<2x4xi32>
  exg.return %r : tensor<2x4xi32>
}

// The lowest integer overflows, which must still be reported.
// CHECK-LABEL: @div_minus_one(
// CHECK:         exg.elementwise div
exg.graph @div_minus_one(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c = arith.constant dense<-1> : tensor<i32>
  %r = exg.elementwise div %x, %c : tensor<4xi32>, tensor<i32> -> tensor<4xi32>
  exg.return %r : tensor<4xi32>
}

// CHECK-LABEL: @neg_neg(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @neg_neg(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = exg.elementwise neg %x : tensor<4xf32> -> tensor<4xf32>
  %r = exg.elementwise neg %a : tensor<4xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @not_not(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @not_not(%x: tensor<4xi1>) -> tensor<4xi1> {
  %a = exg.elementwise not %x : tensor<4xi1> -> tensor<4xi1>
  %r = exg.elementwise not %a : tensor<4xi1> -> tensor<4xi1>
  exg.return %r : tensor<4xi1>
}

// CHECK-LABEL: @neg_not(
// CHECK:         exg.elementwise neg
// CHECK:         exg.elementwise not
exg.graph @neg_not(%x: tensor<4xi32>) -> tensor<4xi32> {
  %a = exg.elementwise neg %x : tensor<4xi32> -> tensor<4xi32>
  %r = exg.elementwise not %a : tensor<4xi32> -> tensor<4xi32>
  exg.return %r : tensor<4xi32>
}

// CHECK-LABEL: @cast_to_same(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @cast_to_same(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = exg.cast %x : tensor<4xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// The first cast rounds.
// CHECK-LABEL: @cast_there_and_back(
// CHECK:         exg.cast
// CHECK:         exg.cast
exg.graph @cast_there_and_back(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = exg.cast %x : tensor<4xf32> -> tensor<4xf16>
  %r = exg.cast %a : tensor<4xf16> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @reduce_no_axes(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @reduce_no_axes(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = exg.reduce max %x axes [] : tensor<4xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @reduce_one_element(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @reduce_one_element(%x: tensor<4x1xf32>) -> tensor<4x1xf32> {
  %r = exg.reduce mean %x axes [1] keep_dims : tensor<4x1xf32> -> tensor<4x1xf32>
  exg.return %r : tensor<4x1xf32>
}

// CHECK-LABEL: @reduce_drops_dimension(
// CHECK:         exg.reduce sum
exg.graph @reduce_drops_dimension(%x: tensor<4x1xf32>) -> tensor<4xf32> {
  %r = exg.reduce sum %x axes [1] : tensor<4x1xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// It still squares.
// CHECK-LABEL: @sum_squares_of_one_element(
// CHECK:         exg.reduce sum_squares
exg.graph @sum_squares_of_one_element(%x: tensor<4x1xf32>) -> tensor<4x1xf32> {
  %r = exg.reduce sum_squares %x axes [1] keep_dims : tensor<4x1xf32> -> tensor<4x1xf32>
  exg.return %r : tensor<4x1xf32>
}

// CHECK-LABEL: @sum_squares_no_axes(
// CHECK:         exg.reduce sum_squares
exg.graph @sum_squares_no_axes(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = exg.reduce sum_squares %x axes [] : tensor<4xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}
