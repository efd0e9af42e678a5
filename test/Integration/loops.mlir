// RUN: exg-run %s --entry=early_exit | FileCheck %s --check-prefix=EXIT
// RUN: exg-run %s --entry=forwarding | FileCheck %s --check-prefix=FORWARD
// RUN: exg-run %s --entry=swap_on_exit | FileCheck %s --check-prefix=SWAP

!Pair = tensor<2xi32>

// Doubles a pair from trip 0 until the trip `last`, or until the count ends.
exg.graph private @double(%count: index, %last: index) -> !Pair {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.constant dense<[1, 3]> : !Pair
  %r = exg.for %i = %c0 to %count step %c1 carry (%a = %start) : !Pair {
    %twice = arith.addi %a, %a : !Pair
    %more = arith.cmpi ne, %i, %last : index
    exg.condition(%more) %twice : !Pair
  }
  exg.return %r : !Pair
}

// The trip that exits counts. A loop may also run out, or never start.
// EXIT: [8, 24]
// EXIT: [4, 12]
// EXIT: [1, 3]
exg.graph @early_exit() -> (!Pair, !Pair, !Pair) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %exits = exg.call @double(%c9, %c2) : (index, index) -> !Pair
  %ends = exg.call @double(%c2, %c9) : (index, index) -> !Pair
  %skips = exg.call @double(%c0, %c0) : (index, index) -> !Pair
  exg.return %exits, %ends, %skips : !Pair, !Pair, !Pair
}

// The test doubles and the body adds one: 1, 2, 3, 6, 7, 14. The result is what
// the last test forwards.
// FORWARD: [14, 46]
exg.graph @forwarding() -> !Pair {
  %c0 = arith.constant 0 : index
  %ten = arith.constant 10 : i32
  %one = arith.constant dense<1> : !Pair
  %start = arith.constant dense<[1, 5]> : !Pair
  %r = exg.while (%a = %start) : !Pair {
    %twice = arith.addi %a, %a : !Pair
    %first = tensor.extract %twice[%c0] : !Pair
    %more = arith.cmpi slt, %first, %ten : i32
    exg.condition(%more) %twice : !Pair
  } do (%a) {
    %next = arith.addi %a, %one : !Pair
    exg.yield %next : !Pair
  }
  exg.return %r : !Pair
}

// The carries trade places three times, the last as the loop is left.
// SWAP: [3, 4]
// SWAP: [1, 2]
exg.graph @swap_on_exit() -> (!Pair, !Pair) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %x = arith.constant dense<[1, 2]> : !Pair
  %y = arith.constant dense<[3, 4]> : !Pair
  %r:2 = exg.for %i = %c0 to %c8 step %c1 carry (%a = %x, %b = %y) : !Pair, !Pair {
    %more = arith.cmpi ne, %i, %c2 : index
    exg.condition(%more) %b, %a : !Pair, !Pair
  }
  exg.return %r#0, %r#1 : !Pair, !Pair
}
