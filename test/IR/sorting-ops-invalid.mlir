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

// -----

exg.graph @sort_by_c1(%x: tensor<9xf32>, %y: tensor<8xf32>) {
  // expected-error @below {{the inputs differ in shape: [9] and [8]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.sort_by (%x, %y) axis 0 : (tensor<9xf32>, tensor<8xf32>) -> tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %keep = arith.cmpf oge, %a, %b : f32
    exg.yield %keep : i1
  }
  exg.return
}

// -----

exg.graph @sort_by_c2(%x: tensor<9xf32>) {
  // expected-error @below {{axis 1 is not a dimension}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.sort_by (%x) axis 1 : (tensor<9xf32>) -> tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %keep = arith.cmpf oge, %a, %b : f32
    exg.yield %keep : i1
  }
  exg.return
}

// -----

exg.graph @sort_by_c3(%x: tensor<9xf32>) {
  // expected-error @below {{ends in an 'exg.yield' of ('i1')}}
  %r = exg.sort_by (%x) axis 0 : (tensor<9xf32>) -> tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}
