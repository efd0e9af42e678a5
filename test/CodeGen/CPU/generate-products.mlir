// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-assign-layouts --exg-fuse --exg-bufferize \
// RUN:   --exg-generate-cpu --mlir-elide-resource-strings-if-larger=8 \
// RUN:   | FileCheck %s --implicit-check-not=memref.prefetch

// The register tile is 6 rows by 16 columns.
module attributes {exg.target = #exg.target<features = "+avx2,-avx512f">} {

// Thirteen rows are 5 + 4 + 4, not 6 + 6 + 1.
// CHECK-LABEL: @balanced_rows
// CHECK:         %{{.+}}:5 = scf.for
// CHECK:         scf.for %{{.+}} to %c2
// CHECK:           %{{.+}}:4 = scf.for
// CHECK-NOT:     scf.for
exg.graph @balanced_rows(%x: tensor<13x32xf32>, %w: tensor<32x16xf32>) -> tensor<13x16xf32> {
  %r = exg.matmul %x, %w : tensor<13x32xf32>, tensor<32x16xf32> -> tensor<13x16xf32>
  exg.return %r : tensor<13x16xf32>
}

// The sums of the last five columns run on into the padding of their panel, and
// are cut before they are stored.
// CHECK-LABEL: @padded_panel
// CHECK:         %[[SUMS:.+]]:12 = scf.for {{.*}} -> (vector<8xf32>, vector<8xf32>,
// CHECK-NOT:       vector<5xf32>
// CHECK:           scf.yield
// CHECK:         %[[CUT:.+]] = vector.shuffle %[[SUMS]]#1, %[[SUMS]]#1 [0, 1, 2, 3, 4] :
// CHECK:         vector.store %[[CUT]]
exg.graph @padded_panel(%x: tensor<32x32xf32>, %w: tensor<29x32xf32>) -> tensor<32x29xf32> {
  %t = exg.transpose %w [1, 0] : tensor<29x32xf32> -> tensor<32x29xf32>
  %r = exg.matmul %x, %t : tensor<32x32xf32>, tensor<32x29xf32> -> tensor<32x29xf32>
  exg.return %r : tensor<32x29xf32>
}

// Weights that are not packed have no padding to read.
// CHECK-LABEL: @no_panels
// CHECK:         scf.for {{.*}} -> (vector<8xf32>, vector<5xf32>,
exg.graph @no_panels(%x: tensor<6x32xf32>, %w: tensor<32x29xf32>) -> tensor<6x29xf32> {
  %r = exg.matmul %x, %w : tensor<6x32xf32>, tensor<32x29xf32> -> tensor<6x29xf32>
  exg.return %r : tensor<6x29xf32>
}

// Each step of the reduction fetches a part of the next panel.
// CHECK-LABEL: @prefetch
// CHECK:         %{{.+}}:6 = scf.for
// CHECK:           memref.prefetch
// CHECK:           scf.yield
exg.graph @prefetch(%x: tensor<36x256xf32>, %w: tensor<256x256xf32>) -> tensor<36x256xf32> {
  %r = exg.matmul %x, %w : tensor<36x256xf32>, tensor<256x256xf32> -> tensor<36x256xf32>
  exg.return %r : tensor<36x256xf32>
}

// These weights stay in the cache.
// CHECK-LABEL: @small_weights
exg.graph @small_weights(%x: tensor<36x255xf32>, %w: tensor<255x256xf32>) -> tensor<36x256xf32> {
  %r = exg.matmul %x, %w : tensor<36x255xf32>, tensor<255x256xf32> -> tensor<36x256xf32>
  exg.return %r : tensor<36x256xf32>
}

}
