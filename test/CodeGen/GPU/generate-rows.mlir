// DEFINE: %{generate} = --exg-set-target=cpu=sm_80 --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-gpu
// RUN: exg-opt %s %{generate} | FileCheck %s --implicit-check-not=gpu.launch

!T = tensor<512x512xf32>

// A block keeps its rows from one kernel to the next.
// CHECK-LABEL: @softmax
// CHECK:         gpu.launch
// CHECK:           gpu.shuffle
// CHECK:           gpu.barrier
// CHECK:           math.exp
// CHECK:           gpu.shuffle
// CHECK:           gpu.barrier
// CHECK:           gpu.terminator
exg.graph @softmax(%x: !T) -> !T {
  %r = exg.softmax %x axis 1 : !T -> !T
  exg.return %r : !T
}

// CHECK-LABEL: @own_sum
// CHECK:         gpu.launch
exg.graph @own_sum(%x: !T) -> !T {
  %s = exg.reduce sum %x axes [1] keep_dims : !T -> tensor<512x1xf32>
  %r = exg.elementwise sub %x, %s : !T, tensor<512x1xf32> -> !T
  exg.return %r : !T
}

// Each row needs the sums of all rows.
// CHECK-LABEL: @all_sums
// CHECK-COUNT-2: gpu.launch
exg.graph @all_sums(%x: !T) -> !T {
  %s = exg.reduce sum %x axes [1] : !T -> tensor<512xf32>
  %r = exg.elementwise sub %x, %s : !T, tensor<512xf32> -> !T
  exg.return %r : !T
}

// Two blocks would leave most of the GPU idle. The sums take two launches.
// CHECK-LABEL: @few_long_rows
// CHECK-COUNT-3: gpu.launch
!Long = tensor<2x1048576xf32>
exg.graph @few_long_rows(%x: !Long) -> !Long {
  %s = exg.reduce sum %x axes [1] keep_dims : !Long -> tensor<2x1xf32>
  %r = exg.elementwise sub %x, %s : !Long, tensor<2x1xf32> -> !Long
  exg.return %r : !Long
}
