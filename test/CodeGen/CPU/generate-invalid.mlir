// RUN: exg-opt %s --exg-generate-cpu --split-input-file --verify-diagnostics

exg.graph @tensors(%x: tensor<4xf32>) {
  // expected-error @below {{has no buffers yet; run exg-bufferize first}}
  %r = exg.kernel ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: tensor<4xf32>):
    exg.yield %a : tensor<4xf32>
  } -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @dynamic_stride(%x: memref<4xf32, strided<[?]>>, %out: memref<4xf32>) {
  // expected-error @below {{needs static sizes and strides, but has 'memref<4xf32, strided<[?]>>'}}
  exg.kernel ins(%x : memref<4xf32, strided<[?]>>) outs(%out : memref<4xf32>) {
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
