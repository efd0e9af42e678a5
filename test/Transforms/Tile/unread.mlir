// Operands that are never read follow no cut, yet their shapes must fit a tile.

// RUN: exg-opt %s --exg-fuse --exg-tile=tile-bytes=64 | FileCheck %s
// RUN: exg-run %s --tile-bytes=64 --poison | FileCheck %s --check-prefix=RESULT

#rows = affine_map<(i, j) -> (i, j)>
!Matrix = tensor<16x4xi32>

// Only the shape of the second input says that each term is added three times.
// CHECK-LABEL: @main
// CHECK:         exg.for
// CHECK:           ins(%{{.+}}, %{{.+}} : tensor<4x4xi32>, tensor<4x3xi32>)
// RESULT: [0, 18, 36, 54, 72, 90, 108, 126, 144, 162, 180, 198, 216, 234, 252, 270]
exg.graph @main() -> tensor<16xi32> {
  %zeros = arith.constant dense<0> : tensor<16xi32>
  %empty = tensor.empty() : !Matrix
  %trips = tensor.empty() : tensor<16x3xi32>
  %x = linalg.generic {indexing_maps = [#rows], iterator_types = ["parallel", "parallel"]}
      outs(%empty : !Matrix) {
  ^bb0(%out: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %product = arith.muli %i, %j : index
    %value = arith.index_cast %product : index to i32
    linalg.yield %value : i32
  } -> !Matrix
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j)>, affine_map<(i, j, k) -> (i, k)>,
                       affine_map<(i, j, k) -> (i)>],
      iterator_types = ["parallel", "reduction", "reduction"]}
      ins(%x, %trips : !Matrix, tensor<16x3xi32>) outs(%zeros : tensor<16xi32>) {
  ^bb0(%in: i32, %unread: i32, %sum: i32):
    %next = arith.addi %sum, %in : i32
    linalg.yield %next : i32
  } -> tensor<16xi32>
  exg.return %r : tensor<16xi32>
}

// The kernel may overwrite an input that it never reads, but a tile is smaller.
// CHECK-LABEL: @unread_in_place
// CHECK:         exg.for
// CHECK:           exg.kernel ins(%{{.+}}, %arg1 : {{.*}} in_place [0] {
exg.graph @unread_in_place(%x: !Matrix, %unread: !Matrix) -> !Matrix {
  %a = exg.kernel ins(%x : !Matrix) outs(%x : !Matrix) {
  ^bb0(%in: !Matrix):
    exg.yield %in : !Matrix
  } -> !Matrix
  %b = exg.kernel ins(%a, %unread : !Matrix, !Matrix) outs(%x : !Matrix) in_place [0, 1] {
  ^bb0(%in: !Matrix, %other: !Matrix):
    exg.yield %in : !Matrix
  } -> !Matrix
  exg.return %b : !Matrix
}
