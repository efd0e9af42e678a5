// RUN: exg-opt %s --exg-bufferize | FileCheck %s

!Row = tensor<8xf32>
!Matrix = tensor<8x8xf32>

// Row i + 1 is not row i, but it is on the next trip. So the new row must stay
// out of the matrix until the branch has decided.
// CHECK-LABEL: @conditional_row
// CHECK:         scf.for
// CHECK:           %[[ROW:.+]] = memref.alloc() : memref<8xf32>
// CHECK:           linalg.fill {{.+}} outs(%[[ROW]] :
// CHECK:           scf.if
// CHECK:             memref.copy %[[ROW]],
func.func @conditional_row(%x: !Matrix {exg.donated}, %n: index, %flag: i1, %v: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%t = %x, %sum = %v) -> (!Matrix, f32) {
    %next = arith.addi %i, %c1 : index
    %first = tensor.extract %t[%i, %c0] : !Matrix
    %total = arith.addf %sum, %first : f32
    %empty = tensor.empty() : !Row
    %row = linalg.fill ins(%total : f32) outs(%empty : !Row) -> !Row
    %u = scf.if %flag -> !Matrix {
      %new = tensor.insert_slice %row into %t[%next, 0] [1, 8] [1, 1] : !Row into !Matrix
      scf.yield %new : !Matrix
    } else {
      scf.yield %t : !Matrix
    }
    scf.yield %u, %total : !Matrix, f32
  }
  return %r#1 : f32
}
