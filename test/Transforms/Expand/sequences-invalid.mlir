// RUN: exg-opt %s --exg-expand-sequences --split-input-file --verify-diagnostics

exg.graph @empty(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{has an empty expansion}}
  %r = exg.sequence "nothing" (%x) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    exg.yield %a : tensor<4xf32>
  }
  exg.return %r : tensor<4xf32>
}

// -----

exg.graph @complex(%x: tensor<4xcomplex<f16>>) -> tensor<2x2xcomplex<f16>> {
  // expected-error @below {{since no buffer can hold 'tensor<4xcomplex<f16>>'}}
  %r = exg.reshape %x : tensor<4xcomplex<f16>> -> tensor<2x2xcomplex<f16>>
  exg.return %r : tensor<2x2xcomplex<f16>>
}
