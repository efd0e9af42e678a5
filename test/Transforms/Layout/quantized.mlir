// RUN: exg-opt %s --split-input-file --exg-expand-sequences --exg-simplify --exg-assign-layouts --canonicalize \
// RUN:   --mlir-print-local-scope | FileCheck %s

// The scales follow the sum, and the zero point precedes it, with the sums of the columns as a constant.
// CHECK-LABEL: @dequantized(
// CHECK-DAG:     arith.constant dense<[9, 12]> : tensor<2xi32>
// CHECK:         %[[START:.*]] = linalg.generic {{.*}} tensor<2xi32>)
// CHECK:         "reduction"]} ins({{.*}} : tensor<5x3xi8>, tensor<3x2xi8>) outs(%[[START]] :
// CHECK-NOT:       arith.subi
// CHECK:           arith.muli
// CHECK:         arith.sitofp
// CHECK:         arith.mulf
exg.graph @dequantized(%x: tensor<5x3xi8>, %s: tensor<f32>, %z: tensor<i8>, %t: tensor<2xf32>) -> tensor<5x2xf32> {
  %q = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi8>
  %a = exg.dequantize %x, %s zero %z unsigned : (tensor<5x3xi8>, tensor<f32>, tensor<i8>) -> tensor<5x3xf32>
  %w = exg.dequantize %q, %t : (tensor<3x2xi8>, tensor<2xf32>) -> tensor<3x2xf32>
  %y = exg.matmul %a, %w : tensor<5x3xf32>, tensor<3x2xf32> -> tensor<5x2xf32>
  exg.return %y : tensor<5x2xf32>
}

// -----

// 2^17 terms of 2^14 would not fit.
// CHECK-LABEL: @too_deep(
// CHECK-NOT:     arith.muli
// CHECK:         arith.addf
exg.graph @too_deep(%x: tensor<131072xi8>, %q: tensor<131072xi8>, %s: tensor<f32>) -> tensor<f32> {
  %a = exg.dequantize %x, %s : (tensor<131072xi8>, tensor<f32>) -> tensor<131072xf32>
  %w = exg.dequantize %q, %s : (tensor<131072xi8>, tensor<f32>) -> tensor<131072xf32>
  %y = exg.matmul %a, %w : tensor<131072xf32>, tensor<131072xf32> -> tensor<f32>
  exg.return %y : tensor<f32>
}

// -----

// x86 wants one factor unsigned. The depth of 6 is filled up to two quads.
// CHECK-LABEL: @quads(
// CHECK:         tensor.pad %arg0 low[0, 0] high[0, 2]
// CHECK:         (d1 floordiv 16, d2 floordiv 4, d1 mod 16, d2 mod 4)>
// CHECK-SAME:      tensor<12x8xi8>, tensor<2x2x16x4xi8>)
// CHECK:           %[[FLIPPED:.*]] = arith.xori
// CHECK:           arith.extui %[[FLIPPED]]
module attributes {exg.target = #exg.target<features = "+avx2,+avxvnni">} {
  exg.graph @quads(%x: tensor<12x6xi8>, %w: tensor<6x32xi8>) -> tensor<12x32xi32> {
    %y = exg.matmul %x, %w : tensor<12x6xi8>, tensor<6x32xi8> -> tensor<12x32xi32>
    exg.return %y : tensor<12x32xi32>
  }
}

// -----

// The low halves of four bytes meet one quad of the data, and the high halves another.
// CHECK-LABEL: @blocks(
// CHECK:         "reduction", "reduction", "reduction"]}
// CHECK-SAME:      tensor<12x2x2x16xi8>, tensor<12x2xf32>, tensor<2x8x16x4xi8>, tensor<2x2x16xf32>)
module attributes {exg.target = #exg.target<features = "+avx2">} {
  exg.graph @blocks(%x: tensor<12x64xi8>, %s: tensor<12x2xf32>, %bytes: tensor<32x32xi8>, %t: tensor<32x2xf32>)
      -> tensor<12x32xf32> {
    %a = exg.dequantize %x, %s block 32 axis 1 : (tensor<12x64xi8>, tensor<12x2xf32>) -> tensor<12x64xf32>
    %q = exg.unpack %bytes axis 1 unsigned : tensor<32x32xi8> -> tensor<32x64xi8>
    %w = exg.dequantize %q, %t block 32 axis 1 : (tensor<32x64xi8>, tensor<32x2xf32>) -> tensor<32x64xf32>
    %wt = exg.transpose %w [1, 0] : tensor<32x64xf32> -> tensor<64x32xf32>
    %y = exg.matmul %a, %wt : tensor<12x64xf32>, tensor<64x32xf32> -> tensor<12x32xf32>
    exg.return %y : tensor<12x32xf32>
  }
}

// -----

// CHECK-LABEL: @pairs(
// The first pair of the first column has the sum 129, so its 127 is multiplied apart.
// CHECK:         arith.muli %{{.*}}, %c127_i32
// CHECK:         "reduction"]} {{.*}} attrs = {{ *}}{exg.pairs_fit}
// Here no pair fits.
// CHECK:         "reduction"]}
// CHECK-NOT:       exg.pairs_fit
module attributes {exg.target = #exg.target<features = "+avx2">} {
  exg.graph @pairs(%x: tensor<16xi8>) -> (tensor<2xi32>, tensor<2xi32>) {
    %few = arith.constant dense<[[127, 64], [2, 64], [1, 1], [1, 1], [1, 1], [1, 1], [1, 1], [1, 1], [1, 1], [1, 1],
                                 [1, 1], [1, 1], [1, 1], [1, 1], [-128, 1], [0, 1]]> : tensor<16x2xi8>
    %many = arith.constant dense<"0x7F7E7F7E7F7E7F7E7F7E7F7E7F7E7F7E7F7E7F7E7F7E7F7E7F7E7F7E7F7E7F7E"> : tensor<16x2xi8>
    %wide = arith.extui %x : tensor<16xi8> to tensor<16xi32>
    %a = exg.matmul %wide, %few : tensor<16xi32>, tensor<16x2xi8> -> tensor<2xi32>
    %b = exg.matmul %wide, %many : tensor<16xi32>, tensor<16x2xi8> -> tensor<2xi32>
    exg.return %a, %b : tensor<2xi32>, tensor<2xi32>
  }
}

// -----

// The data are widened once, and the weights where they are read.
// CHECK-LABEL: @halves(
// CHECK:         arith.extf
// CHECK:         "reduction"]} ins({{.*}} : tensor<8x64xf16>, tensor<12x8xf32>)
exg.graph @halves(%x: tensor<12x8xf16>, %w: tensor<8x64xf16>) -> tensor<12x64xf32> {
  %y = exg.matmul %x, %w : tensor<12x8xf16>, tensor<8x64xf16> -> tensor<12x64xf32>
  exg.return %y : tensor<12x64xf32>
}

// -----

// Both the image and the filter of a depthwise convolution keep their channels last, through the reshapes of its groups.
// CHECK-LABEL: @depthwise(
// CHECK:         "reduction"]} ins({{.*}}x8x8x32{{(x1)?}}xf32>, tensor<1x1x3x3x32xf32>)
// CHECK:         tensor.collapse_shape {{.*}} into tensor<1x6x6x32xf32>
exg.graph @depthwise(%x: tensor<1x4x8x8xf32>, %v: tensor<32x4x1x1xf32>, %w: tensor<32x1x3x3xf32>) -> tensor<1x32x6x6xf32> {
  %a = exg.conv %x, %v channels_first : (tensor<1x4x8x8xf32>, tensor<32x4x1x1xf32>) -> tensor<1x32x8x8xf32>
  %y = exg.conv %a, %w channels_first groups 32 : (tensor<1x32x8x8xf32>, tensor<32x1x3x3xf32>) -> tensor<1x32x6x6xf32>
  exg.return %y : tensor<1x32x6x6xf32>
}
