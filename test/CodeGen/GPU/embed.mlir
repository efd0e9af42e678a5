// RUN: exg-opt %s --exg-to-gpu=format=nvvm > %t.mlir
// RUN: exg-opt %t.mlir --exg-embed-gpu | FileCheck %s --implicit-check-not=gpu.module
// RUN: exg-opt %t.mlir --exg-embed-gpu=simulated \
// RUN:   | FileCheck %s --check-prefix=SIMULATED --implicit-check-not=gpu.module
// RUN: not exg-opt %s --exg-embed-gpu 2>&1 | FileCheck %s --check-prefix=EARLY

// The driver of CUDA 12.0 must be able to load it.
// CHECK:      @exg_device_image("{{.*}}.version 8.0\0A.target sm_80
// CHECK-SAME:   .entry exg_kernel_0(
// CHECK-SAME:   ld.global{{(.nc)?}}.{{v4.[bf]32|v2.b64}}
// CHECK-SAME:   st.global.{{v4.[bf]32|v2.b64}}

// SIMULATED: @exg_device_image("{{.*}}define ptx_kernel void @exg_kernel_0(

// EARLY: error: there are no kernels to embed; run exg-lower-gpu first
exg.graph @main(%x: tensor<1048576xf32>) -> tensor<1048576xf32> {
  %r = arith.addf %x, %x : tensor<1048576xf32>
  exg.return %r : tensor<1048576xf32>
}
