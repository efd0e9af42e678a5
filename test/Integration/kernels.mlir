// RUN: exg-run %s --entry=elementwise | FileCheck %s --check-prefix=ELEMENTWISE
// RUN: exg-run %s --entry=two_outputs | FileCheck %s --check-prefix=TWO
// RUN: exg-run %s --entry=reduction | FileCheck %s --check-prefix=REDUCTION
// RUN: exg-run %s --entry=identity | FileCheck %s --check-prefix=IDENTITY

!Row = tensor<3xi32>

// A kernel whose output is its input leaves the old value to later readers.
// ELEMENTWISE: [4, 16, 36]
// ELEMENTWISE: [2, 4, 6]
exg.graph @elementwise() -> (!Row, !Row) {
  %c = arith.constant dense<[1, 2, 3]> : !Row
  %x = arith.addi %c, %c : !Row
  %r = exg.kernel ins(%x : !Row) outs(%x : !Row) in_place [0] {
  ^bb0(%a: !Row):
    %square = arith.muli %a, %a : !Row
    exg.yield %square : !Row
  } -> !Row
  exg.return %r, %x : !Row, !Row
}

// Two outputs from one empty tensor get two buffers.
// TWO: [2, 4, 6]
// TWO: [1, 4, 9]
exg.graph @two_outputs() -> (!Row, !Row) {
  %x = arith.constant dense<[1, 2, 3]> : !Row
  %empty = tensor.empty() : !Row
  %r:2 = exg.kernel ins(%x : !Row) outs(%empty, %empty : !Row, !Row) {
  ^bb0(%a: !Row):
    %sum = arith.addi %a, %a : !Row
    %square = arith.muli %a, %a : !Row
    exg.yield %sum, %square : !Row, !Row
  } -> !Row, !Row
  exg.return %r#0, %r#1 : !Row, !Row
}

// A scalar input, a reduction, and an op that follows it.
// REDUCTION: [169, 289, 441]
exg.graph @reduction() -> !Row {
  %x = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %ten = arith.constant 10 : i32
  %empty = tensor.empty() : !Row
  %r = exg.kernel ins(%x, %ten : tensor<3x2xi32>, i32) outs(%empty : !Row) {
  ^bb0(%a: tensor<3x2xi32>, %first: i32):
    %init = tensor.splat %first : !Row
    %sums = linalg.reduce { arith.addi } ins(%a : tensor<3x2xi32>)
        outs(%init : !Row) dimensions = [1]
    %square = arith.muli %sums, %sums : !Row
    exg.yield %square : !Row
  } -> !Row
  exg.return %r : !Row
}

// IDENTITY: [1, 2, 3]
exg.graph @identity() -> !Row {
  %x = arith.constant dense<[1, 2, 3]> : !Row
  %empty = tensor.empty() : !Row
  %r = exg.kernel ins(%x : !Row) outs(%empty : !Row) copy "asked for" {
  ^bb0(%a: !Row):
    exg.yield %a : !Row
  } -> !Row
  exg.return %r : !Row
}
