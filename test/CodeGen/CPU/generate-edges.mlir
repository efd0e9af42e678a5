// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-cpu \
// RUN:   | FileCheck %s --implicit-check-not=vector.gather --implicit-check-not=scf.if

// The first and the last tile shift the nearest vector, and those between them test nothing.
// CHECK-LABEL: @difference
// CHECK:         vector.shuffle {{.*}} [8, 0, 1, 2, 3, 4, 5, 6]
// CHECK:         scf.for
// CHECK-NOT:       vector.shuffle
// CHECK:         }
// CHECK:         vector.shuffle {{.*}} [1, 2, 3, 4, 5, 6, 7, 8]
exg.graph @difference(%x: tensor<64xf32>) -> tensor<64xf32> {
  %p = exg.pad %x low [1] high [1] : tensor<64xf32> -> tensor<66xf32>
  %a = tensor.extract_slice %p[0] [64] [1] : tensor<66xf32> to tensor<64xf32>
  %b = tensor.extract_slice %p[2] [64] [1] : tensor<66xf32> to tensor<64xf32>
  %r = arith.subf %a, %b : tensor<64xf32>
  exg.return %r : tensor<64xf32>
}
