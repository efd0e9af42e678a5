// RUN: exg-opt %s --exg-to-plan --split-input-file | FileCheck %s

// The rows are computed before it is known that the store has room for them.
// CHECK-LABEL: exg.graph @append(
// CHECK:         exg.for
// CHECK:           math.exp
// CHECK:           exg.extent
// CHECK:           exg.copy {{.*}} it is known to fit only after 'exg.extent'
exg.graph @append(%x: tensor<?xf32>, %trips: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = exg.for %i = %c0 to %trips step %c1 carry (%rows = %x) : tensor<?xf32> {
    %new = math.exp %rows : tensor<?xf32>
    %next = tensor.concat dim(0) %rows, %new : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    exg.yield %next : tensor<?xf32>
  }
  exg.return %all : tensor<?xf32>
}

// -----

// %y has the size of the result only if the arm runs.
// CHECK-LABEL: exg.graph @arm(
// CHECK:         exg.if
// CHECK:           exg.admit
// CHECK:           exg.copy {{.*}} it is known to fit only after 'exg.admit'
exg.graph @arm(%flag: i1, %x: tensor<?xf32>, %other: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %y = math.exp %x : tensor<?xf32>
  %r = exg.if %flag -> tensor<?x2xf32> {
    %n = tensor.dim %other, %c0 : tensor<?x2xf32>
    %pairs = exg.reshape %y sizes(%n) : tensor<?xf32> -> tensor<?x2xf32>
    exg.yield %pairs : tensor<?x2xf32>
  } else {
    exg.yield %other : tensor<?x2xf32>
  }
  exg.return %r : tensor<?x2xf32>
}
