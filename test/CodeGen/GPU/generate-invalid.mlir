// RUN: exg-opt %s --exg-generate-gpu --split-input-file --verify-diagnostics

exg.graph @tensors(%x: tensor<4xf32>) {
  // expected-error @below {{has no buffers yet; run exg-bufferize first}}
  %r = exg.kernel ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: tensor<4xf32>):
    exg.yield %a : tensor<4xf32>
  } -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @no_strides(%x: memref<4xf32, affine_map<(d0) -> (d0 mod 2)>>, %out: memref<4xf32>) {
  // expected-error @below {{needs buffers with strides and a size, but has 'memref<4xf32, affine_map}}
  exg.kernel ins(%x : memref<4xf32, affine_map<(d0) -> (d0 mod 2)>>) outs(%out : memref<4xf32>) {
  ^bb0(%a: tensor<4xf32>):
    exg.yield %a : tensor<4xf32>
  }
  exg.return
}

// -----

exg.graph @concat_in_kernel(%x: memref<4xf32>, %out: memref<8xf32>) {
  // expected-error @below {{is not one loop nest}}
  exg.kernel ins(%x : memref<4xf32>) outs(%out : memref<8xf32>) {
  ^bb0(%a: tensor<4xf32>):
    %r = tensor.concat dim(0) %a, %a : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
    exg.yield %r : tensor<8xf32>
  }
  exg.return
}
