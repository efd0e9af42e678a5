// DEFINE: %{generate} = exg-opt --exg-expand-sequences --exg-simplify --exg-fuse --exg-bufferize \
// DEFINE:   --exg-generate-cpu
// RUN: sed 's/CACHE/1000000/' %s | %{generate} | FileCheck %s --check-prefixes=CHECK,LARGE
// RUN: sed 's/CACHE/1000/' %s | %{generate} | FileCheck %s --check-prefixes=CHECK,SMALL

// The register tile is 6 rows by 16 columns.
module attributes {exg.target = #exg.target<features = "+avx2,-avx512f", l2_cache = CACHE>} {

// The inner loop takes the 20 tiles of rows only if the data stay in the cache.
// CHECK-LABEL: @more_data
// LARGE:         scf.for %{{.+}} to %c3 step
// LARGE:           scf.for %{{.+}} to %c20 step
// SMALL:         scf.for %{{.+}} to %c20 step
// SMALL:           scf.for %{{.+}} to %c3 step
exg.graph @more_data(%x: tensor<120x32xf32>, %w: tensor<32x48xf32>) -> tensor<120x48xf32> {
  %r = exg.matmul %x, %w : tensor<120x32xf32>, tensor<32x48xf32> -> tensor<120x48xf32>
  exg.return %r : tensor<120x48xf32>
}

// Weights that are larger than the data are read once.
// CHECK-LABEL: @more_weights
// CHECK:         scf.for %{{.+}} to %c20 step
// CHECK:           scf.for %{{.+}} to %c3 step
exg.graph @more_weights(%x: tensor<18x32xf32>, %w: tensor<32x320xf32>) -> tensor<18x320xf32> {
  %r = exg.matmul %x, %w : tensor<18x32xf32>, tensor<32x320xf32> -> tensor<18x320xf32>
  exg.return %r : tensor<18x320xf32>
}

// A batch with weights of its own is the outermost loop.
// CHECK-LABEL: @batch
// CHECK:         scf.for %{{.+}} to %c5 step
// CHECK:           scf.for %{{.+}} to %c3 step
// CHECK:             %{{.+}}:6 = scf.for
exg.graph @batch(%x: tensor<5x6x32xf32>, %w: tensor<5x32x48xf32>) -> tensor<5x6x48xf32> {
  %r = exg.matmul %x, %w : tensor<5x6x32xf32>, tensor<5x32x48xf32> -> tensor<5x6x48xf32>
  exg.return %r : tensor<5x6x48xf32>
}

// One that shares the weights only adds rows: three of two rows fill one tile.
// CHECK-LABEL: @batch_of_rows
// CHECK-NOT:     scf.for
// CHECK:         %{{.+}}:6 = scf.for
// CHECK-NOT:     scf.for
exg.graph @batch_of_rows(%x: tensor<3x2x32xf32>, %w: tensor<32x16xf32>) -> tensor<3x2x16xf32> {
  %r = exg.matmul %x, %w : tensor<3x2x32xf32>, tensor<32x16xf32> -> tensor<3x2x16xf32>
  exg.return %r : tensor<3x2x16xf32>
}

// Without contiguous columns there is no register tile, and the lanes lie along
// the sum.
// CHECK-LABEL: @transposed_weights
// CHECK:         vector.reduction <add>
exg.graph @transposed_weights(%x: tensor<1x512xf32>, %w: tensor<4x512xf32>) -> tensor<1x4xf32> {
  %t = exg.transpose %w [1, 0] : tensor<4x512xf32> -> tensor<512x4xf32>
  %r = exg.matmul %x, %t : tensor<1x512xf32>, tensor<512x4xf32> -> tensor<1x4xf32>
  exg.return %r : tensor<1x4xf32>
}

}
