// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @gather_c1_axis(%t: tensor<9xf32>, %i: tensor<3xi32>) {
  // expected-error @+2 {{axis < rank, but they are 0, 1 and 1}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.gather %t[%i] axis 1 : tensor<9xf32>, tensor<3xi32> -> tensor<3xf32>
  exg.return
}

// -----

exg.graph @gather_c1_batch_dims(%t: tensor<3xf32>, %i: tensor<3xi32>) {
  // expected-error @+2 {{axis < rank, but they are 1, 0 and 1}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.gather %t[%i] axis 0 batch_dims 1
      : tensor<3xf32>, tensor<3xi32> -> tensor<3xf32>
  exg.return
}

// -----

exg.graph @gather_c2_extent(%t: tensor<2x9xf32>, %i: tensor<3xi32>) {
  // expected-error @+2 {{'tensor<2x9xf32>' and 'tensor<3xi32>' must agree}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.gather %t[%i] axis 1 batch_dims 1
      : tensor<2x9xf32>, tensor<3xi32> -> tensor<2xf32>
  exg.return
}

// -----

exg.graph @gather_wrong_result(%t: tensor<9xf32>, %i: tensor<3xi32>) {
  // expected-error @+2 {{inferred type(s) 'tensor<3xf32>' are incompatible}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.gather %t[%i] axis 0 : tensor<9xf32>, tensor<3xi32> -> tensor<9xf32>
  exg.return
}

// -----

exg.graph @scatter_c1_negative_axis(%t: tensor<3xf32>, %i: tensor<3xi32>) {
  // expected-error @below {{axis < rank, but they are 0, -1 and 1}}
  %r = exg.scatter %t into %t[%i] axis -1
      : tensor<3xf32> into tensor<3xf32>, tensor<3xi32>
  exg.return
}

// -----

exg.graph @scatter_c2_rank(%t: tensor<2x9xf32>, %i: tensor<i32>) {
  // expected-error @below {{'tensor<2x9xf32>' and 'tensor<i32>' must agree}}
  %r = exg.scatter %t into %t[%i] axis 1 batch_dims 1
      : tensor<2x9xf32> into tensor<2x9xf32>, tensor<i32>
  exg.return
}

// -----

exg.graph @scatter_c3_shape(%t: tensor<9xf32>, %i: tensor<3xi32>) {
  // expected-error @below {{expects updates of type 'tensor<3xf32>', but has 'tensor<9xf32>'}}
  %r = exg.scatter %t into %t[%i] axis 0
      : tensor<9xf32> into tensor<9xf32>, tensor<3xi32>
  exg.return
}
