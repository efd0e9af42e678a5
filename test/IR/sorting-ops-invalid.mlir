// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @sort_c1(%x: tensor<4xf32>) {
  // expected-error @below {{axis 1 is not a dimension of 'tensor<4xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %values, %indices = exg.sort %x axis 1
      : tensor<4xf32> -> tensor<4xf32>, tensor<4xi64>
  exg.return
}

// -----

exg.graph @top_k_c1(%x: tensor<4xf32>) {
  // expected-error @below {{axis -1 is not a dimension of 'tensor<4xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %values, %indices = exg.top_k 4 of %x axis -1
      : tensor<4xf32> -> tensor<4xf32>, tensor<4xi64>
  exg.return
}

// -----

exg.graph @top_k_c2_too_many(%x: tensor<4xf32>) {
  // expected-error @below {{cannot take 5 elements along axis 0}}
  // expected-error @below {{failed to infer returned types}}
  %values, %indices = exg.top_k 5 of %x axis 0
      : tensor<4xf32> -> tensor<4xf32>, tensor<4xi64>
  exg.return
}

// -----

exg.graph @top_k_c2_negative(%x: tensor<4xf32>) {
  // expected-error @below {{cannot take -1 elements along axis 0}}
  // expected-error @below {{failed to infer returned types}}
  %values, %indices = exg.top_k -1 of %x axis 0
      : tensor<4xf32> -> tensor<4xf32>, tensor<4xi64>
  exg.return
}
