// RUN: exg-opt %s --sccp | FileCheck %s

// Only the arm that is taken contributes.
// CHECK-LABEL: @through_if
// CHECK:         %[[ONE:.+]] = arith.constant 1 : i32
// CHECK:         exg.return %[[ONE]]
exg.graph @through_if(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %false = arith.constant false
  %r = exg.if %false -> i32 { exg.yield %x : i32 } else { exg.yield %one : i32 }
  exg.return %r : i32
}

// 1 * 1 stays 1 on every trip; 1 + 1 does not.
// CHECK-LABEL: @through_for
// CHECK:         %[[ONE:.+]] = arith.constant 1 : i32
// CHECK:         %[[R:.+]]:2 = exg.for
// CHECK:         exg.return %[[ONE]], %[[R]]#1
exg.graph @through_for(%n: index, %m: index, %go: i1) -> (i32, i32) {
  %one = arith.constant 1 : i32
  %r:2 = exg.for %i = %n to %m step %n carry (%a = %one, %b = %one) : i32, i32 {
    %square = arith.muli %a, %a : i32
    %twice = arith.addi %b, %b : i32
    exg.condition(%go) %square, %twice : i32, i32
  }
  exg.return %r#0, %r#1 : i32, i32
}

// The result is what the condition forwards, not what the body yields.
// CHECK-LABEL: @through_while
// CHECK:         %[[ONE:.+]] = arith.constant 1 : i32
// CHECK:         exg.return %[[ONE]]
exg.graph @through_while(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r = exg.while (%a = %x) : i32 {
    %more = arith.cmpi slt, %a, %one : i32
    exg.condition(%more) %one : i32
  } do (%a) {
    exg.yield %x : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @through_call
// CHECK:         %[[SIX:.+]] = arith.constant 6 : i32
// CHECK:         exg.return %[[SIX]]
exg.graph @through_call() -> i32 {
  %three = arith.constant 3 : i32
  %r = exg.call @double(%three) : (i32) -> i32
  exg.return %r : i32
}
// CHECK-LABEL: private @double
exg.graph private @double(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  exg.return %r : i32
}
