// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @softmax_c1(%x: tensor<4xf32>) {
  // expected-error @below {{axis 1 is not a dimension of 'tensor<4xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.softmax %x axis 1 : tensor<4xf32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @log_softmax_c1(%x: tensor<4xf32>) {
  // expected-error @below {{axis -1 is not a dimension of 'tensor<4xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.log_softmax %x axis -1 : tensor<4xf32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @layer_norm_c1(%x: tensor<2x3xf32>) {
  // expected-error @below {{axis 2 is not a dimension of 'tensor<2x3xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.layer_norm %x axis 2 : (tensor<2x3xf32>) -> tensor<2x3xf32>
  exg.return
}

// -----

exg.graph @layer_norm_c2_elements(%x: tensor<2x3xf32>, %s: tensor<3xf16>) {
  // expected-error @below {{the element types 'f32' and 'f16' differ}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.layer_norm %x scale %s axis 1
      : (tensor<2x3xf32>, tensor<3xf16>) -> tensor<2x3xf32>
  exg.return
}

// -----

exg.graph @layer_norm_c2_shape(%x: tensor<2x3xf32>, %b: tensor<2xf32>) {
  // expected-error @below {{of shape [2] does not broadcast to [2, 3]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.layer_norm %x bias %b axis 1
      : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  exg.return
}

// -----

exg.graph @rms_norm_c1(%x: tensor<2x3xf32>) {
  // expected-error @below {{axis 2 is not a dimension of 'tensor<2x3xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.rms_norm %x axis 2 : (tensor<2x3xf32>) -> tensor<2x3xf32>
  exg.return
}

// -----

exg.graph @rms_norm_c2_elements(%x: tensor<2x3xf32>, %s: tensor<3xf16>) {
  // expected-error @below {{the element types 'f32' and 'f16' differ}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.rms_norm %x scale %s axis 1
      : (tensor<2x3xf32>, tensor<3xf16>) -> tensor<2x3xf32>
  exg.return
}

// -----

exg.graph @rms_norm_c2_shape(%x: tensor<2x3xf32>, %b: tensor<2xf32>) {
  // expected-error @below {{of shape [2] does not broadcast to [2, 3]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.rms_norm %x bias %b axis 1
      : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  exg.return
}

// -----

exg.graph @attention_c1_elements(%q: tensor<2x4xf32>, %k: tensor<3x4xf32>,
                                 %v: tensor<3x5xf16>) {
  // expected-error @below {{the element types 'f32' and 'f16' differ}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.attention %q, %k, %v
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf16>) -> tensor<2x5xf32>
  exg.return
}

// -----

exg.graph @attention_c1_rank(%q: tensor<4xf32>, %k: tensor<3x4xf32>,
                             %v: tensor<3x5xf32>) {
  // expected-error @below {{expected a query, key and value of rank 2 or more}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.attention %q, %k, %v
      : (tensor<4xf32>, tensor<3x4xf32>, tensor<3x5xf32>) -> tensor<5xf32>
  exg.return
}

// -----

exg.graph @attention_c2_depth(%q: tensor<2x4xf32>, %k: tensor<3x6xf32>,
                              %v: tensor<3x5xf32>) {
  // expected-error @below {{a query has 4 elements, but a key has 6}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.attention %q, %k, %v
      : (tensor<2x4xf32>, tensor<3x6xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  exg.return
}

// -----

exg.graph @attention_c2_length(%q: tensor<2x4xf32>, %k: tensor<3x4xf32>,
                               %v: tensor<7x5xf32>) {
  // expected-error @below {{there are 3 keys, but 7 values}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.attention %q, %k, %v
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<7x5xf32>) -> tensor<2x5xf32>
  exg.return
}

// -----

exg.graph @attention_c2_batch(%q: tensor<2x2x4xf32>, %k: tensor<3x4xf32>,
                              %v: tensor<6x3x5xf32>) {
  // expected-error @below {{the shapes [2] and [6] do not broadcast}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.attention %q, %k, %v
      : (tensor<2x2x4xf32>, tensor<3x4xf32>, tensor<6x3x5xf32>) -> tensor<2x2x5xf32>
  exg.return
}

// -----

exg.graph @attention_c3_elements(%q: tensor<2x4xf32>, %k: tensor<3x4xf32>,
                                 %v: tensor<3x5xf32>, %m: tensor<3xi8>) {
  // expected-error @below {{the element types 'f32' and 'i8' differ}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.attention %q, %k, %v mask %m
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>, tensor<3xi8>)
      -> tensor<2x5xf32>
  exg.return
}

// -----

exg.graph @attention_c3_shape(%q: tensor<2x4xf32>, %k: tensor<3x4xf32>,
                              %v: tensor<3x5xf32>, %m: tensor<3x2xi1>) {
  // expected-error @below {{the mask of shape [3, 2] does not broadcast to [2, 3]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.attention %q, %k, %v mask %m
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>, tensor<3x2xi1>)
      -> tensor<2x5xf32>
  exg.return
}
