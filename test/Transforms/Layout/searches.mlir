// RUN: exg-opt %s --exg-set-target=cpu=sm_80 --exg-expand-sequences --exg-assign-layouts | FileCheck %s
// RUN: exg-opt %s --exg-set-target=cpu=x86-64 --exg-expand-sequences --exg-assign-layouts | FileCheck %s --check-prefix=CPU

#term = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
!X = tensor<3x50000xi32>
!R = tensor<3xi32>

// CHECK-LABEL: @first_greatest(
// CHECK:         arith.maxsi
// CHECK:         arith.cmpi eq
// CHECK:         arith.min{{[su]}}i
// CPU-LABEL:   @first_greatest(
// CPU-NOT:       arith.min
// CPU:           exg.return
exg.graph @first_greatest(%x: !X) -> !R {
  %zero = arith.constant 0 : i32
  %least = arith.constant -2147483648 : i32
  %empty = tensor.empty() : !R
  %zeros = linalg.fill ins(%zero : i32) outs(%empty : !R) -> !R
  %leasts = linalg.fill ins(%least : i32) outs(%empty : !R) -> !R
  %at, %best = linalg.generic {indexing_maps = [#term, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : !X) outs(%zeros, %leasts : !R, !R) {
  ^bb0(%term: i32, %oldAt: i32, %oldBest: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %wins = arith.cmpi sgt, %term, %oldBest : i32
    %newAt = arith.select %wins, %here, %oldAt : i32
    %newBest = arith.select %wins, %term, %oldBest : i32
    linalg.yield %newAt, %newBest : i32, i32
  } -> (!R, !R)
  exg.return %at : !R
}

// A later term wins a tie here, so the least position would be wrong.
// CHECK-LABEL: @last_greatest(
// CHECK-NOT:     arith.min
// CHECK:         arith.cmpi sge
// CHECK-NOT:     arith.min
exg.graph @last_greatest(%x: !X) -> !R {
  %zero = arith.constant 0 : i32
  %least = arith.constant -2147483648 : i32
  %empty = tensor.empty() : !R
  %zeros = linalg.fill ins(%zero : i32) outs(%empty : !R) -> !R
  %leasts = linalg.fill ins(%least : i32) outs(%empty : !R) -> !R
  %at, %best = linalg.generic {indexing_maps = [#term, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : !X) outs(%zeros, %leasts : !R, !R) {
  ^bb0(%term: i32, %oldAt: i32, %oldBest: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %wins = arith.cmpi sge, %term, %oldBest : i32
    %newAt = arith.select %wins, %here, %oldAt : i32
    %newBest = arith.select %wins, %term, %oldBest : i32
    linalg.yield %newAt, %newBest : i32, i32
  } -> (!R, !R)
  exg.return %at : !R
}
