// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-cpu | FileCheck %s

!Rows = tensor<512x64xf32>
!Weights = tensor<64x64xf32>

// What is added to a product is fetched ahead of the reduction.
// CHECK-LABEL: @residual
// CHECK:         memref.prefetch
// CHECK:         scf.for {{.*}} iter_args
exg.graph @residual(%x: !Rows, %w: !Weights, %residual: !Rows) -> !Rows {
  %product = exg.matmul %x, %w : !Rows, !Weights -> !Rows
  %r = exg.elementwise add %product, %residual : !Rows, !Rows -> !Rows
  exg.return %r : !Rows
}

// A bias stays in the cache.
// CHECK-LABEL: @bias
// CHECK-NOT:     memref.prefetch
exg.graph @bias(%x: !Rows, %w: !Weights, %bias: tensor<64xf32>) -> !Rows {
  %product = exg.matmul %x, %w : !Rows, !Weights -> !Rows
  %r = exg.elementwise add %product, %bias : !Rows, tensor<64xf32> -> !Rows
  exg.return %r : !Rows
}
