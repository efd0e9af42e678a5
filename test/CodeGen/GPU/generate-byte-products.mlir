// RUN: exg-opt %s --exg-to-gpu=format=nvvm | FileCheck %s

// The zero point has left the loop, so the tensor cores take the bytes as they are.
// CHECK: nvvm.mma.sync {{.*}} multiplicandAPtxType = #nvvm.mma_type<u8>, multiplicandBPtxType = #nvvm.mma_type<s8>
// CHECK-SAME: shape = #nvvm.shape<m = 16, n = 8, k = 32>
exg.graph @main(%x: tensor<64x96xi8>, %s: tensor<f32>, %z: tensor<i8>, %q: tensor<96x64xi8>) -> tensor<64x64xf32> {
  %a = exg.dequantize %x, %s zero %z unsigned : (tensor<64x96xi8>, tensor<f32>, tensor<i8>) -> tensor<64x96xf32>
  %w = exg.dequantize %q, %s : (tensor<96x64xi8>, tensor<f32>) -> tensor<96x64xf32>
  %y = exg.matmul %a, %w : tensor<64x96xf32>, tensor<96x64xf32> -> tensor<64x64xf32>
  exg.return %y : tensor<64x64xf32>
}
