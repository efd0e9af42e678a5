// RUN: exg-run %s | FileCheck %s

!Table = tensor<2x3xi32>
!Updates = tensor<2x2xi32>

exg.graph @main() -> (!Table, !Table, !Table, !Table) {
  %table = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !Table
  %new = arith.constant dense<[[10, 20], [30, 40]]> : !Updates

  // Columns.
  // CHECK{LITERAL}: [[20, 2, 10], [40, 5, 30]]
  %columns = arith.constant dense<[2, 0]> : tensor<2xi32>
  %a = exg.scatter %new into %table[%columns] axis 1
      : !Updates into !Table, tensor<2xi32>

  // With a batch dimension, each row has indices of its own.
  // CHECK{LITERAL}: [[10, 20, 3], [4, 40, 30]]
  %ids = arith.constant dense<[[0, 1], [2, 1]]> : tensor<2x2xi32>
  %b = exg.scatter %new into %table[%ids] axis 1 batch_dims 1
      : !Updates into !Table, tensor<2x2xi32>

  // Of two updates to one position the last remains.
  // CHECK{LITERAL}: [[1, 20, 3], [4, 40, 6]]
  %twice = arith.constant dense<1> : tensor<2xi32>
  %c = exg.scatter %new into %table[%twice] axis 1
      : !Updates into !Table, tensor<2xi32>

  // A tensor scattered into itself is read as it was.
  // CHECK{LITERAL}: [[8, 10, 12], [2, 4, 6]]
  %rows = arith.constant dense<[1, 0]> : tensor<2xi32>
  %doubled = arith.addi %table, %table : !Table
  %d = exg.scatter %doubled into %doubled[%rows] axis 0
      : !Table into !Table, tensor<2xi32>

  exg.return %a, %b, %c, %d : !Table, !Table, !Table, !Table
}
