// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @dequantize_c1(%q: tensor<4xi8>, %s: tensor<f32>) {
  // expected-error @below {{must keep the shape [4]}}
  %r = exg.dequantize %q, %s : (tensor<4xi8>, tensor<f32>) -> tensor<2x2xf32>
  exg.return
}

// -----

exg.graph @dequantize_c2_scale(%q: tensor<4xi8>, %s: tensor<f16>) {
  // expected-error @below {{the element types 'f32' and 'f16' differ}}
  %r = exg.dequantize %q, %s : (tensor<4xi8>, tensor<f16>) -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @quantize_c2_zero_point(%x: tensor<4xf32>, %s: tensor<f32>, %z: tensor<i32>) {
  // expected-error @below {{the element types 'i8' and 'i32' differ}}
  %r = exg.quantize %x, %s zero %z : (tensor<4xf32>, tensor<f32>, tensor<i32>) -> tensor<4xi8>
  exg.return
}

// -----

exg.graph @dequantize_c3_no_axis(%q: tensor<4xi8>, %s: tensor<2xf32>) {
  // expected-error @below {{needs both a block and an axis, or neither}}
  %r = "exg.dequantize"(%q, %s) <{block = 2}> : (tensor<4xi8>, tensor<2xf32>) -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @dequantize_c3_block(%q: tensor<4xi8>, %s: tensor<2xf32>) {
  // expected-error @below {{expected the entries of 'block' to lie in [1, 2147483647], but got 0}}
  %r = exg.dequantize %q, %s block 0 axis 0 : (tensor<4xi8>, tensor<2xf32>) -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @dequantize_c3_axis(%q: tensor<4xi8>, %s: tensor<2xf32>) {
  // expected-error @below {{axis -1 is not a dimension}}
  %r = exg.dequantize %q, %s block 2 axis -1 : (tensor<4xi8>, tensor<2xf32>) -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @dequantize_c4_scale(%q: tensor<5xi8>, %s: tensor<2xf32>) {
  // expected-error @below {{the scale of shape [2] does not broadcast to [3]}}
  %r = exg.dequantize %q, %s block 2 axis 0 : (tensor<5xi8>, tensor<2xf32>) -> tensor<5xf32>
  exg.return
}

// -----

exg.graph @quantize_c4_zero_point(%x: tensor<4xf32>, %s: tensor<f32>, %z: tensor<3xi8>) {
  // expected-error @below {{the zero point of shape [3] does not broadcast to [4]}}
  %r = exg.quantize %x, %s zero %z : (tensor<4xf32>, tensor<f32>, tensor<3xi8>) -> tensor<4xi8>
  exg.return
}

// -----

exg.graph @unpack_c1(%bytes: tensor<4xi8>) {
  // expected-error @below {{axis 1 is not a dimension}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.unpack %bytes axis 1 : tensor<4xi8> -> tensor<8xi8>
  exg.return
}
