// RUN: exg-opt %s --exg-expand-sequences --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @blocks(
// CHECK:         linalg.generic {{.*}} -> (d0, d1 floordiv 32)>, {{.*}} -> ()>
// CHECK:           arith.extui
// CHECK:           arith.subi
// CHECK:           arith.sitofp
// CHECK:           arith.mulf {{.*}} : f32
// CHECK:           arith.truncf
exg.graph @blocks(%q: tensor<8x40xi8>, %s: tensor<8x2xf16>, %z: tensor<i8>) -> tensor<8x40xf16> {
  %w = exg.dequantize %q, %s zero %z unsigned block 32 axis 1
      : (tensor<8x40xi8>, tensor<8x2xf16>, tensor<i8>) -> tensor<8x40xf16>
  exg.return %w : tensor<8x40xf16>
}

// It saturates ahead of the conversion, which NaN never reaches.
// CHECK-LABEL: @quantize(
// CHECK:         arith.divf
// CHECK:         arith.cmpf ogt
// CHECK:         arith.cmpf olt
// CHECK:         math.roundeven
// CHECK:         arith.fptosi
// CHECK:         arith.trunci
exg.graph @quantize(%x: tensor<8xf32>, %s: tensor<f32>) -> tensor<8xi8> {
  %q = exg.quantize %x, %s : (tensor<8xf32>, tensor<f32>) -> tensor<8xi8>
  exg.return %q : tensor<8xi8>
}

// CHECK-LABEL: @unpack(
// CHECK:         linalg.generic {{.*}} -> (d0 floordiv 2, d1)>
// CHECK:           linalg.index 0
// CHECK:           arith.shrui
// CHECK:           arith.xori
exg.graph @unpack(%bytes: tensor<4x3xi8>) -> tensor<8x3xi8> {
  %q = exg.unpack %bytes axis 0 : tensor<4x3xi8> -> tensor<8x3xi8>
  exg.return %q : tensor<8x3xi8>
}

// CHECK-LABEL:   @mixed_types(
// CHECK-COUNT-2:   arith.extsi %{{.*}} : i8 to i32
// CHECK:           arith.muli %{{.*}} : i32
exg.graph @mixed_types(%a: tensor<2x4xi8>, %b: tensor<4x3xi8>) -> tensor<2x3xi32> {
  %y = exg.matmul %a, %b : tensor<2x4xi8>, tensor<4x3xi8> -> tensor<2x3xi32>
  exg.return %y : tensor<2x3xi32>
}
