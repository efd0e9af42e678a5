// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @reduce_windows_c1(%x: tensor<9xf32>, %y: tensor<8xf32>, %i: tensor<f32>) {
  // expected-error @below {{the inputs differ in shape}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.reduce_windows (%x, %y) from (%i, %i) window [3]
      : (tensor<9xf32>, tensor<8xf32>), (tensor<f32>, tensor<f32>) -> tensor<7xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}

// -----

exg.graph @reduce_windows_c2(%x: tensor<9xf32>, %i: tensor<f32>) {
  // expected-error @below {{expected the entries of 'strides' to lie in [1,}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.reduce_windows (%x) from (%i) window [3] strides [0]
      : (tensor<9xf32>), (tensor<f32>) -> tensor<7xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}

// -----

exg.graph @reduce_windows_c3(%x: tensor<9xf32>, %i: tensor<1xf32>) {
  // expected-error @below {{expected an init of type 'tensor<f32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.reduce_windows (%x) from (%i) window [3]
      : (tensor<9xf32>), (tensor<1xf32>) -> tensor<7xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}

// -----

exg.graph @reduce_windows_c4(%x: tensor<9xf32>, %i: tensor<f32>) {
  // expected-error @below {{ends in an 'exg.yield' of ('f32')}}
  %r = exg.reduce_windows (%x) from (%i) window [3]
      : (tensor<9xf32>), (tensor<f32>) -> tensor<7xf32> {
  ^bb0(%a: f32, %b: f32):
    %keep = arith.cmpf oge, %a, %b : f32
    exg.yield %keep : i1
  }
  exg.return
}

// -----

exg.graph @scatter_windows_c1(%u: tensor<4xf32>, %i: tensor<f32>, %x: tensor<8xf32>) {
  // expected-error @below {{expected 1 entry in 'low', but got 2}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.scatter_windows %u into %i by %x window [2] low [1, 1]
      : tensor<4xf32>, tensor<f32>, tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%a: f32, %b: f32):
    %keep = arith.cmpf oge, %a, %b : f32
    exg.yield %keep : i1
  } combine {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}

// -----

exg.graph @scatter_windows_c2(%u: tensor<4xf32>, %i: tensor<f32>, %x: tensor<8xf32>) {
  // expected-error @below {{there are [7] windows, but [4] updates}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.scatter_windows %u into %i by %x window [2]
      : tensor<4xf32>, tensor<f32>, tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%a: f32, %b: f32):
    %keep = arith.cmpf oge, %a, %b : f32
    exg.yield %keep : i1
  } combine {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}

// -----

exg.graph @scatter_windows_c3(%u: tensor<4xf32>, %i: tensor<f64>, %x: tensor<8xf32>) {
  // expected-error @below {{expected an init of type 'tensor<f32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.scatter_windows %u into %i by %x window [2] strides [2]
      : tensor<4xf32>, tensor<f64>, tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%a: f32, %b: f32):
    %keep = arith.cmpf oge, %a, %b : f32
    exg.yield %keep : i1
  } combine {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}

// -----

exg.graph @scatter_windows_c4(%u: tensor<4xf32>, %i: tensor<f32>, %x: tensor<8xf32>) {
  // expected-error @below {{ends in an 'exg.yield' of ('i1')}}
  %r = exg.scatter_windows %u into %i by %x window [2] strides [2]
      : tensor<4xf32>, tensor<f32>, tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  } combine {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}
