// DEFINE: %{generate} = --exg-set-target=cpu=sm_80 --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-gpu
// RUN: exg-opt %s %{generate} | FileCheck %s

// Each factor has two tiles: one is multiplied while the other is filled, so a
// step needs one barrier.
// CHECK-LABEL: @registers
// CHECK:         gpu.launch {{.+}} dynamic_shared_memory_size
// CHECK:           memref.view {{.+}} to memref<2x[[#DEPTH:]]x{{[0-9]+}}xf32, #gpu.address_space<workgroup>>
// CHECK:           memref.view {{.+}} to memref<2x[[#DEPTH]]x{{[0-9]+}}xf32, #gpu.address_space<workgroup>>
// CHECK:           nvgpu.device_async_copy {{.+}} : memref<1048576xf32
// CHECK:           scf.for
// CHECK-NEXT:        nvvm.cp.async.wait.group 0
// CHECK-NEXT:        gpu.barrier
// CHECK-NOT:         {{mma|gpu.barrier}}
// CHECK:             nvgpu.device_async_copy
// CHECK-NOT:         {{mma|gpu.barrier}}
// CHECK:             scf.yield
// The sums pass through shared memory, and the subtraction follows in the same launch.
// CHECK:           gpu.barrier
// CHECK:           memref.view
// CHECK:           gpu.barrier
// CHECK:           arith.subf
// CHECK-NEXT:      vector.store {{.+}} {alignment = 16 : i64} : memref<1048576xf32
// CHECK-NOT:     gpu.launch
!F32 = tensor<1024x1024xf32>
exg.graph @registers(%a: !F32, %b: !F32) -> !F32 {
  %p = exg.matmul %a, %b : !F32, !F32 -> !F32
  %r = arith.subf %p, %a : !F32
  exg.return %r : !F32
}

// The tiles hold the narrow type, and the sums are f32.
// CHECK-LABEL: @tensor_cores
// CHECK:         memref.view {{.+}}xf16, #gpu.address_space<workgroup>>
// CHECK:         nvgpu.ldmatrix
// CHECK:         nvvm.mma.sync {{.+}} : (vector<2xf16>, vector<2xf16>, f32)
// CHECK:         arith.truncf
!F16 = tensor<256x256xf16>
exg.graph @tensor_cores(%a: !F16, %b: !F16) -> !F16 {
  %r = exg.matmul %a, %b : !F16, !F16 -> !F16
  exg.return %r : !F16
}

// The windows and the padding are gathered on the way into the tiles.
// CHECK-LABEL: @convolution
// CHECK-NOT:     memref.alloc
// CHECK:         gpu.launch
// CHECK-COUNT-2:   memref.view {{.+}} to memref<2x
// CHECK-NOT:     gpu.launch
exg.graph @convolution(%x: tensor<1x56x56x64xf32>, %w: tensor<64x3x3x64xf32>) -> tensor<1x56x56x64xf32> {
  %r = exg.conv %x, %w low [1, 1] high [1, 1]
      : (tensor<1x56x56x64xf32>, tensor<64x3x3x64xf32>) -> tensor<1x56x56x64xf32>
  exg.return %r : tensor<1x56x56x64xf32>
}

// No element of the matrix is used twice, so this is a plain reduction.
// CHECK-LABEL: @matrix_times_vector
// CHECK-NOT:     memref<2x
// CHECK:         gpu.shuffle
exg.graph @matrix_times_vector(%a: !F32, %v: tensor<1024xf32>) -> tensor<1024xf32> {
  %r = exg.matmul %a, %v : !F32, tensor<1024xf32> -> tensor<1024xf32>
  exg.return %r : tensor<1024xf32>
}
