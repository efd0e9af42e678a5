// RUN: exg-opt %s --exg-import --exg-expand-sequences --exg-check-extents --exg-simplify --exg-fuse --exg-tile --cse \
// RUN:   | FileCheck %s

!Rows = tensor<?x16xf32>

// A call computes the rows of a tile, and no kernel has the scores of all.
// CHECK-LABEL: exg.graph @attention(
// CHECK-NOT:     tensor<?x?xf32>
// CHECK:         exg.for %[[I:[^ ]+]] = %c0 to %arg0 step %[[STEP:[0-9]+]]
// CHECK:           %[[ROWS:.+]] = arith.minsi %[[STEP]],
// CHECK:           tensor.extract_slice %arg1[%[[I]], 0] [%[[ROWS]], 16]
// CHECK:           tensor.empty(%[[ROWS]], %arg0) : tensor<?x?xf32>
exg.graph @attention(%q: !Rows {exg.dims = ["n", ""]}, %k: !Rows {exg.dims = ["n", ""]}) -> !Rows {
  %r = exg.attention %q, %k, %k : (!Rows, !Rows, !Rows) -> !Rows
  exg.return %r : !Rows
}

// This is typically small, and a loop would not shrink the arena.
// CHECK-LABEL: exg.graph @narrow_softmax(
// CHECK-NOT:     exg.for
// CHECK:         exg.return
exg.graph @narrow_softmax(%x: !Rows) -> !Rows {
  %r = exg.softmax %x axis 1 : !Rows -> !Rows
  exg.return %r : !Rows
}

// CHECK-LABEL: exg.graph @wide_softmax(
// CHECK:         exg.for
exg.graph @wide_softmax(%x: tensor<?x32000xf32>) -> tensor<?x32000xf32> {
  %r = exg.softmax %x axis 1 : tensor<?x32000xf32> -> tensor<?x32000xf32>
  exg.return %r : tensor<?x32000xf32>
}
