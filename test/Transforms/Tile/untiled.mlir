// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse --exg-tile=tile-bytes=4096 \
// RUN:   | FileCheck %s --implicit-check-not=exg.for

!Rows = tensor<256x64xf32>

// CHECK-LABEL: @fits_a_tile
exg.graph @fits_a_tile(%x: tensor<16x64xf32>) -> tensor<16x64xf32> {
  %r = exg.softmax %x axis 1 : tensor<16x64xf32> -> tensor<16x64xf32>
  exg.return %r : tensor<16x64xf32>
}

// Nothing would be found in the cache.
// CHECK-LABEL: @one_kernel
exg.graph @one_kernel(%x: !Rows) -> !Rows {
  %r = math.exp %x : !Rows
  exg.return %r : !Rows
}

// Every result depends on all elements.
// CHECK-LABEL: @one_row
exg.graph @one_row(%x: tensor<16384xf32>) -> tensor<16384xf32> {
  %r = exg.softmax %x axis 0 : tensor<16384xf32> -> tensor<16384xf32>
  exg.return %r : tensor<16384xf32>
}

!Narrow = tensor<256x8xf32>
!Up = tensor<8x64xf32>
!Down = tensor<64x8xf32>

// The middle must be stored anyway.
// CHECK-LABEL: @middle_is_returned
exg.graph @middle_is_returned(%x: !Narrow, %up: !Up, %down: !Down) -> (!Rows, !Narrow) {
  %a = exg.matmul %x, %up : !Narrow, !Up -> !Rows
  %r = exg.matmul %a, %down : !Rows, !Down -> !Narrow
  exg.return %a, %r : !Rows, !Narrow
}

// In a loop at the second product, the first would read %x after its update,
// which would then need a copy.
// CHECK-LABEL: @update_in_between
// CHECK:         exg.kernel
// CHECK:         tensor.insert_slice
// CHECK:         exg.kernel
exg.graph @update_in_between(%x: !Narrow, %up: !Up, %down: !Down, %row: tensor<1x8xf32>)
    -> (!Narrow, !Narrow) {
  %a = exg.matmul %x, %up : !Narrow, !Up -> !Rows
  %updated = tensor.insert_slice %row into %x[0, 0] [1, 8] [1, 1] : tensor<1x8xf32> into !Narrow
  %r = exg.matmul %a, %down : !Rows, !Down -> !Narrow
  exg.return %updated, %r : !Narrow, !Narrow
}

// One kernel wants rows of the middle, and the other all of it.
// CHECK-LABEL: @read_two_ways
exg.graph @read_two_ways(%x: tensor<128x8xf32>, %y: tensor<8x128xf32>) -> tensor<128x128xf32> {
  %a = exg.matmul %x, %y : tensor<128x8xf32>, tensor<8x128xf32> -> tensor<128x128xf32>
  %r = exg.matmul %a, %a : tensor<128x128xf32>, tensor<128x128xf32> -> tensor<128x128xf32>
  exg.return %r : tensor<128x128xf32>
}
