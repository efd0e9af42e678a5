// RUN: env CUDA_ROOT=%t.missing exg-opt %s --exg-to-gpu=format=nvvm > %t.mlir
// RUN: env CUDA_ROOT=%t.missing not exg-opt %t.mlir --exg-embed-gpu 2>&1 | FileCheck %s

// CHECK: error: this needs libdevice for __nv_expf, but CUDA_ROOT is '{{.+}}.missing', which has no nvvm/libdevice
exg.graph @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = math.exp %x : tensor<4xf32>
  exg.return %r : tensor<4xf32>
}
