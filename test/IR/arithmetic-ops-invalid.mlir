// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @elementwise_c1_too_few(%x: tensor<4xf32>) {
  // expected-error @below {{'add' takes 2 operands, but got 1}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.elementwise add %x : tensor<4xf32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @elementwise_c1_too_many(%x: tensor<4xf32>) {
  // expected-error @below {{'exp' takes 1 operand}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.elementwise exp %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @elementwise_c2_elements(%x: tensor<4xf32>, %y: tensor<4xf16>) {
  // expected-error @below {{the element types 'f32' and 'f16' differ}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.elementwise add %x, %y : tensor<4xf32>, tensor<4xf16> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @elementwise_c2_select(%x: tensor<4xi8>) {
  // expected-error @below {{'select' takes a tensor of 'i1' first}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.elementwise select %x, %x, %x
      : tensor<4xi8>, tensor<4xi8>, tensor<4xi8> -> tensor<4xi8>
  exg.return
}

// -----

exg.graph @elementwise_c3_floats(%x: tensor<4xi32>) {
  // expected-error @below {{'exp' is not defined on 'i32'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.elementwise exp %x : tensor<4xi32> -> tensor<4xi32>
  exg.return
}

// -----

exg.graph @elementwise_c3_numbers(%x: tensor<4xi1>) {
  // expected-error @below {{'lt' is not defined on 'i1'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.elementwise lt %x, %x : tensor<4xi1>, tensor<4xi1> -> tensor<4xi1>
  exg.return
}

// -----

exg.graph @elementwise_c3_integers(%x: tensor<4xf32>) {
  // expected-error @below {{'not' is not defined on 'f32'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.elementwise not %x : tensor<4xf32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @elementwise_c4(%x: tensor<2x3xf32>, %y: tensor<2xf32>) {
  // expected-error @below {{the shapes [2, 3] and [2] do not broadcast}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.elementwise add %x, %y : tensor<2x3xf32>, tensor<2xf32> -> tensor<2x3xf32>
  exg.return
}

// -----

exg.graph @elementwise_result(%x: tensor<4xf32>) {
  // expected-error @below {{inferred type(s) 'tensor<4xi1>' are incompatible}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.elementwise eq %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @cast_c1(%x: tensor<4xi32>) {
  // expected-error @below {{cannot change the shape [4] to [2, 2]}}
  %r = exg.cast %x : tensor<4xi32> -> tensor<2x2xf32>
  exg.return
}

// -----

exg.graph @reduce_c1_range(%x: tensor<4xf32>) {
  // expected-error @below {{axis 1 is not a dimension of 'tensor<4xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.reduce sum %x axes [1] : tensor<4xf32> -> tensor<f32>
  exg.return
}

// -----

exg.graph @reduce_c1_negative(%x: tensor<4xf32>) {
  // expected-error @below {{axis -1 is not a dimension}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.reduce sum %x axes [-1] : tensor<4xf32> -> tensor<f32>
  exg.return
}

// -----

exg.graph @reduce_c1_twice(%x: tensor<4xf32>) {
  // expected-error @below {{axis 0 is named twice}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.reduce sum %x axes [0, 0] : tensor<4xf32> -> tensor<f32>
  exg.return
}

// -----

exg.graph @reduce_c2_mean(%x: tensor<4xi32>) {
  // expected-error @below {{'mean' is not defined on 'i32'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.reduce mean %x axes [0] : tensor<4xi32> -> tensor<i32>
  exg.return
}

// -----

exg.graph @reduce_c2_all(%x: tensor<4xi8>) {
  // expected-error @below {{'all' is not defined on 'i8'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.reduce all %x axes [0] : tensor<4xi8> -> tensor<i8>
  exg.return
}

// -----

exg.graph @reduce_c2_sum(%x: tensor<4xi1>) {
  // expected-error @below {{'sum' is not defined on 'i1'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.reduce sum %x axes [0] : tensor<4xi1> -> tensor<i1>
  exg.return
}
