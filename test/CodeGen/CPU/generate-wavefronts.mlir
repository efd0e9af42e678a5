// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-cpu=tile-bytes=4096 \
// RUN:   | FileCheck %s

// A band has 16 rows of the two buffers, and lags by one in each trip.
// CHECK-LABEL: @stencil
// CHECK-DAG:     %[[BAND:.*]] = arith.constant 16 : index
// CHECK-DAG:     %[[PASS:.*]] = arith.constant 64 : index
// CHECK:         exg.for %[[FIRST:.*]] = {{.*}} step %[[PASS]] carry (%[[A:.*]] = %{{.*}}, %[[B:.*]] = %{{.*}}) :
// CHECK:           exg.for %[[ROW:.*]] = {{.*}} step %[[BAND]] carry
// CHECK:             exg.for %[[TRIP:.*]] = %[[FIRST]] {{.*}} carry (%{{.*}} = %[[A]], %{{.*}} = %[[B]]) :
// CHECK:               %[[MADE:.*]] = arith.subi %[[TRIP]], %[[FIRST]]
// CHECK:               %[[LAG:.*]] = arith.muli %[[MADE]], %c1
// CHECK:               arith.subi %[[ROW]], %[[LAG]]
// CHECK:               exg.kernel
exg.graph @stencil(%x: tensor<256x32xf32>, %n: index) -> tensor<256x32xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%u = %x) : tensor<256x32xf32> {
    %p = exg.pad %u low [1, 0] high [1, 0] : tensor<256x32xf32> -> tensor<258x32xf32>
    %a = tensor.extract_slice %p[0, 0] [256, 32] [1, 1] : tensor<258x32xf32> to tensor<256x32xf32>
    %b = tensor.extract_slice %p[2, 0] [256, 32] [1, 1] : tensor<258x32xf32> to tensor<256x32xf32>
    %s = arith.addf %a, %b : tensor<256x32xf32>
    exg.yield %s : tensor<256x32xf32>
  }
  exg.return %r : tensor<256x32xf32>
}

// CHECK-LABEL: @fits_the_cache
// CHECK:         exg.for
// CHECK-NOT:     exg.for
exg.graph @fits_the_cache(%x: tensor<32x32xf32>, %n: index) -> tensor<32x32xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%u = %x) : tensor<32x32xf32> {
    %s = arith.mulf %u, %u : tensor<32x32xf32>
    exg.yield %s : tensor<32x32xf32>
  }
  exg.return %r : tensor<32x32xf32>
}

// Each row needs all rows of the trip before.
// CHECK-LABEL: @transposed
// CHECK:         exg.for
// CHECK-NOT:     exg.for
exg.graph @transposed(%x: tensor<256x256xf32>, %n: index) -> tensor<256x256xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%u = %x) : tensor<256x256xf32> {
    %e = tensor.empty() : tensor<256x256xf32>
    %t = linalg.transpose ins(%u : tensor<256x256xf32>) outs(%e : tensor<256x256xf32>) permutation = [1, 0]
    %s = arith.addf %t, %u : tensor<256x256xf32>
    exg.yield %s : tensor<256x256xf32>
  }
  exg.return %r : tensor<256x256xf32>
}
