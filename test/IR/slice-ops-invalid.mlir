// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @gather_slices_c1(%x: tensor<4x9xf32>, %s: tensor<5x1xi32>) {
  // expected-error @below {{axis 0 is named twice}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.gather_slices %x[%s] axes [0] batch_axes [0] sizes [1]
      : tensor<4x9xf32>, tensor<5x1xi32> -> tensor<5x1x1xf32>
  exg.return
}

// -----

exg.graph @gather_slices_c2(%x: tensor<4x9xf32>, %s: tensor<5x1xi32>) {
  // expected-error @below {{to begin with [4] and to end with 1, but it is [5, 1]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.gather_slices %x[%s] axes [1] batch_axes [0] sizes [1]
      : tensor<4x9xf32>, tensor<5x1xi32> -> tensor<5x1x1xf32>
  exg.return
}

// -----

exg.graph @gather_slices_c3(%x: tensor<4x9xf32>, %s: tensor<5x1xi32>) {
  // expected-error @below {{a box of [5, 1] does not fit into [4, 9]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.gather_slices %x[%s] axes [1] sizes [5, 1]
      : tensor<4x9xf32>, tensor<5x1xi32> -> tensor<5x1x1xf32>
  exg.return
}

// -----

exg.graph @scatter_slices_c1(%u: tensor<5x1xf32>, %x: tensor<9xf32>, %y: tensor<8xf32>, %s: tensor<5x1xi32>) {
  // expected-error @below {{the destinations differ in shape: [9] and [8]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.scatter_slices (%u, %u) into (%x, %y)[%s] axes [0]
      : (tensor<5x1xf32>, tensor<5x1xf32>) into (tensor<9xf32>, tensor<8xf32>), tensor<5x1xi32> -> tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}

// -----

exg.graph @scatter_slices_c2(%u: tensor<4x1xf32>, %x: tensor<9xf32>, %s: tensor<5x1xi32>) {
  // expected-error @below {{expected updates of shape [5, 1], but got [4, 1]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.scatter_slices (%u) into (%x)[%s] axes [0]
      : (tensor<4x1xf32>) into (tensor<9xf32>), tensor<5x1xi32> -> tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return
}

// -----

exg.graph @scatter_slices_c3(%u: tensor<5x1xf32>, %x: tensor<9xf32>, %s: tensor<5x1xi32>) {
  // expected-error @below {{expects a region that takes ('f32', 'f32') and ends in an 'exg.yield' of ('f32')}}
  %r = exg.scatter_slices (%u) into (%x)[%s] axes [0]
      : (tensor<5x1xf32>) into (tensor<9xf32>), tensor<5x1xi32> -> tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %keep = arith.cmpf oge, %a, %b : f32
    exg.yield %keep : i1
  }
  exg.return
}
