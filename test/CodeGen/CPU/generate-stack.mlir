// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse --exg-bufferize --exg-generate-cpu \
// RUN:   | FileCheck %s

// The rows of padding of one kernel take at most 4096 bytes together.

// CHECK-LABEL:   @both_rows_fit
// CHECK-COUNT-2:   memref.alloca() : memref<1x512xf32>
// CHECK-NOT:       scf.if
exg.graph @both_rows_fit(%x: tensor<4x512xf32>, %y: tensor<4x512xf32>) -> tensor<512xf32> {
  %a = exg.pad %x low [1, 0] high [7, 0] : tensor<4x512xf32> -> tensor<12x512xf32>
  %b = exg.pad %y low [7, 0] high [1, 0] : tensor<4x512xf32> -> tensor<12x512xf32>
  %terms = arith.addf %a, %b : tensor<12x512xf32>
  %r = exg.reduce sum %terms axes [0] : tensor<12x512xf32> -> tensor<512xf32>
  exg.return %r : tensor<512xf32>
}

// The second pad gets no row, and is tested at each read.
// CHECK-LABEL: @one_row_fits
// CHECK:         memref.alloca() : memref<1x513xf32>
// CHECK-NOT:     memref.alloc
// CHECK:         scf.if
// CHECK-NOT:     memref.alloc
exg.graph @one_row_fits(%x: tensor<4x513xf32>, %y: tensor<4x513xf32>) -> tensor<513xf32> {
  %a = exg.pad %x low [1, 0] high [7, 0] : tensor<4x513xf32> -> tensor<12x513xf32>
  %b = exg.pad %y low [7, 0] high [1, 0] : tensor<4x513xf32> -> tensor<12x513xf32>
  %terms = arith.addf %a, %b : tensor<12x513xf32>
  %r = exg.reduce sum %terms axes [0] : tensor<12x513xf32> -> tensor<513xf32>
  exg.return %r : tensor<513xf32>
}

// Outside a reduction, a pad needs no row.
// CHECK-LABEL: @no_reduction
// CHECK-NOT:     memref.alloc
exg.graph @no_reduction(%x: tensor<4x512xf32>) -> tensor<12x512xf32> {
  %a = exg.pad %x low [1, 0] high [7, 0] : tensor<4x512xf32> -> tensor<12x512xf32>
  %r = math.exp %a : tensor<12x512xf32>
  exg.return %r : tensor<12x512xf32>
}
