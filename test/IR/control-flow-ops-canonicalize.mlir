// RUN: exg-opt %s --canonicalize | FileCheck %s

// A known condition leaves only the arm that is taken.
// CHECK-LABEL: @if_known
// CHECK-SAME:    (%[[X:.+]]: f32, %[[Y:.+]]: f32)
// CHECK-NEXT:    exg.return %[[X]], %[[Y]]
exg.graph @if_known(%x: f32, %y: f32) -> (f32, f32) {
  %true = arith.constant true
  %false = arith.constant false
  %a = exg.if %true -> f32 { exg.yield %x : f32 } else { exg.yield %y : f32 }
  %b = exg.if %false -> f32 { exg.yield %x : f32 } else { exg.yield %y : f32 }
  exg.return %a, %b : f32, f32
}

// A result goes if it is unused, or the same in both arms.
// CHECK-LABEL: @if_needless_results
// CHECK-SAME:    (%[[FLAG:.+]]: i1, %[[X:.+]]: f32, %[[Y:.+]]: f32)
// CHECK-NEXT:    %[[R:.+]] = exg.if %[[FLAG]] -> f32 {
// CHECK-NEXT:      exg.yield %[[Y]] : f32
// CHECK:         exg.return %[[X]], %[[R]]
exg.graph @if_needless_results(%flag: i1, %x: f32, %y: f32) -> (f32, f32) {
  %r:3 = exg.if %flag -> f32, f32, f32 {
    exg.yield %x, %x, %y : f32, f32, f32
  } else {
    exg.yield %y, %x, %x : f32, f32, f32
  }
  exg.return %r#1, %r#2 : f32, f32
}

// A branch without results stays only for its effects.
// CHECK-LABEL: @if_effects
// CHECK-NEXT:    exg.if
// CHECK-NEXT:      exg.require
// CHECK-NOT:     exg.if
exg.graph @if_effects(%flag: i1, %ok: i1) {
  exg.if %flag {
    exg.require %ok, "kept"
    exg.yield
  } else {
    exg.yield
  }
  exg.if %flag { exg.yield } else { exg.yield }
  exg.return
}

// %k never changes, and nothing reads %last.
// CHECK-LABEL: @for_idle_carries
// CHECK-SAME:    (%[[N:.+]]: index, %[[X:.+]]: f32)
// CHECK-NEXT:    %[[R:.+]] = exg.for {{.*}} carry (%[[SUM:.+]] = %[[X]]) : f32 {
// CHECK-NEXT:      %[[NEXT:.+]] = arith.addf %[[SUM]], %[[X]]
// CHECK-NEXT:      exg.yield %[[NEXT]] : f32
// CHECK:         exg.return %[[X]], %[[R]]
exg.graph @for_idle_carries(%n: index, %m: index, %x: f32) -> (f32, f32) {
  %r:3 = exg.for %i = %n to %m step %n
      carry (%k = %x, %last = %n, %sum = %x) : f32, index, f32 {
    %next = arith.addf %sum, %k : f32
    exg.yield %k, %i, %next : f32, index, f32
  }
  exg.return %r#0, %r#2 : f32, f32
}

// Carries that trade places do change.
// CHECK-LABEL: @for_swap
// CHECK:         carry (%[[A:.+]] = %{{.+}}, %[[B:.+]] = %{{.+}}) : f32, f32
// CHECK-NEXT:      exg.yield %[[B]], %[[A]]
exg.graph @for_swap(%n: index, %m: index, %x: f32, %y: f32) -> f32 {
  %r:2 = exg.for %i = %n to %m step %n carry (%a = %x, %b = %y) : f32, f32 {
    exg.yield %b, %a : f32, f32
  }
  exg.return %r#0 : f32
}

// Deciding the early exit counts as a read.
// CHECK-LABEL: @for_exit_reads_carry
// CHECK:         carry (%[[GO:.+]] = %{{.+}}, %{{.+}} = %{{.+}}) : i1, index
// CHECK:           exg.condition(%[[GO]])
exg.graph @for_exit_reads_carry(%n: index, %m: index, %p: i1, %q: i1) -> index {
  %r:2 = exg.for %i = %n to %m step %n carry (%go = %p, %at = %n) : i1, index {
    exg.condition(%go) %q, %i : i1, index
  }
  exg.return %r#1 : index
}

// CHECK-LABEL: @while_invariant_carry
// CHECK-SAME:    (%[[X:.+]]: i32, %[[LIMIT:.+]]: i32)
// CHECK-NEXT:    %[[R:.+]] = exg.while (%[[A:.+]] = %[[X]]) : i32 {
// CHECK-NEXT:      arith.cmpi slt, %[[A]], %[[LIMIT]]
// CHECK:         exg.return %[[R]], %[[LIMIT]]
exg.graph @while_invariant_carry(%x: i32, %limit: i32) -> (i32, i32) {
  %r:2 = exg.while (%a = %x, %l = %limit) : i32, i32 {
    %more = arith.cmpi slt, %a, %l : i32
    exg.condition(%more) %a, %l : i32, i32
  } do (%a, %l) {
    %next = arith.addi %a, %a : i32
    exg.yield %next, %l : i32, i32
  }
  exg.return %r#0, %r#1 : i32, i32
}

// The body passes the carry through, but the first region changes it.
// CHECK-LABEL: @while_changed_by_test
// CHECK-NEXT:    %[[R:.+]] = exg.while
// CHECK:         exg.return %[[R]]
exg.graph @while_changed_by_test(%x: i32, %limit: i32) -> i32 {
  %r = exg.while (%a = %x) : i32 {
    %next = arith.addi %a, %a : i32
    %more = arith.cmpi slt, %next, %limit : i32
    exg.condition(%more) %next : i32
  } do (%a) {
    exg.yield %a : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @for_equal_bounds(
// CHECK-NEXT:    exg.return %arg0
exg.graph @for_equal_bounds(%x: index, %n: index) -> index {
  %r = exg.for %i = %n to %n step %n carry (%a = %x) : index {
    %next = arith.muli %a, %i : index
    exg.yield %next : index
  }
  exg.return %r : index
}

// CHECK-LABEL: @for_crossed_bounds(
// CHECK-NEXT:    exg.return %arg0
exg.graph @for_crossed_bounds(%x: index, %n: index) -> index {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %r = exg.for %i = %c5 to %c2 step %n carry (%a = %x) : index {
    %next = arith.muli %a, %i : index
    exg.yield %next : index
  }
  exg.return %r : index
}

// CHECK-LABEL: @for_one_trip(
// CHECK-NEXT:    %[[FIRST:.+]] = arith.constant 2
// CHECK-NEXT:    %[[R:.+]] = arith.muli %arg0, %[[FIRST]]
// CHECK-NEXT:    exg.return %[[R]]
exg.graph @for_one_trip(%x: index, %n: index) -> index {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %r = exg.for %i = %c2 to %c5 step %c3 carry (%a = %x) : index {
    %next = arith.muli %a, %i : index
    exg.yield %next : index
  }
  exg.return %r : index
}

// CHECK-LABEL: @for_one_trip_at_any_step(
// CHECK-NEXT:    %[[FIRST:.+]] = arith.constant 2
// CHECK-NEXT:    %[[R:.+]] = arith.muli %arg0, %[[FIRST]]
// CHECK-NEXT:    exg.return %[[R]]
exg.graph @for_one_trip_at_any_step(%x: index, %n: index) -> index {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r = exg.for %i = %c2 to %c3 step %n carry (%a = %x) : index {
    %next = arith.muli %a, %i : index
    exg.yield %next : index
  }
  exg.return %r : index
}

// CHECK-LABEL: @for_two_trips(
// CHECK:         exg.for
exg.graph @for_two_trips(%x: index, %n: index) -> index {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %r = exg.for %i = %c2 to %c6 step %c3 carry (%a = %x) : index {
    %next = arith.muli %a, %i : index
    exg.yield %next : index
  }
  exg.return %r : index
}

// CHECK-LABEL: @for_unknown_step(
// CHECK:         exg.for
exg.graph @for_unknown_step(%x: index, %n: index) -> index {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %r = exg.for %i = %c2 to %c4 step %n carry (%a = %x) : index {
    %next = arith.muli %a, %i : index
    exg.yield %next : index
  }
  exg.return %r : index
}

// CHECK-LABEL: @for_always_exits(
// CHECK-NEXT:    %[[FIRST:.+]] = arith.constant 2
// CHECK-NEXT:    %[[R:.+]] = arith.muli %arg0, %[[FIRST]]
// CHECK-NEXT:    exg.return %[[R]]
exg.graph @for_always_exits(%x: index, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %false = arith.constant false
  %r = exg.for %i = %c2 to %c9 step %c1 carry (%a = %x) : index {
    %next = arith.muli %a, %i : index
    exg.condition(%false) %next : index
  }
  exg.return %r : index
}

// There may be no trip at all.
// CHECK-LABEL: @for_always_exits_if_entered(
// CHECK:         exg.for
exg.graph @for_always_exits_if_entered(%x: index, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %false = arith.constant false
  %r = exg.for %i = %c2 to %n step %c1 carry (%a = %x) : index {
    %next = arith.muli %a, %i : index
    exg.condition(%false) %next : index
  }
  exg.return %r : index
}

// CHECK-LABEL: @for_never_exits(
// CHECK:         exg.for
// CHECK-NEXT:      arith.muli
// CHECK-NEXT:      exg.yield
exg.graph @for_never_exits(%x: index, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %r = exg.for %i = %c2 to %n step %c1 carry (%a = %x) : index {
    %next = arith.muli %a, %i : index
    exg.condition(%true) %next : index
  }
  exg.return %r : index
}

// The test runs once, and what it forwards is the result.
// CHECK-LABEL: @while_never_entered
// CHECK-NEXT:    %[[R:.+]] = math.exp %arg0
// CHECK-NEXT:    exg.return %[[R]]
exg.graph @while_never_entered(%x: f32, %again: i1) -> f32 {
  %false = arith.constant false
  %r:2 = exg.while (%go = %false, %a = %x) : i1, f32 {
    %b = math.exp %a : f32
    exg.condition(%go) %go, %b : i1, f32
  } do (%go, %a) {
    exg.yield %again, %a : i1, f32
  }
  exg.return %r#1 : f32
}

// A carry that only feeds itself goes; one that an effect reads stays.
// CHECK-LABEL: @for_unread_counter
// CHECK-NEXT:    exg.for {{.*}} : i1 {
// CHECK-NOT:       arith.addi
// CHECK:           exg.require
exg.graph @for_unread_counter(%n: index, %m: index, %ok: i1, %flip: i1) {
  %r:2 = exg.for %i = %n to %m step %n carry (%count = %n, %a = %ok) : index, i1 {
    %next = arith.addi %count, %n : index
    exg.require %a, "message"
    %b = arith.xori %a, %flip : i1
    exg.yield %next, %b : index, i1
  }
  exg.return
}

// CHECK-LABEL: @if_known_tensor_with_inputs
// CHECK-NEXT:    exg.return %arg1
exg.graph @if_known_tensor_with_inputs(%x: f32, %y: f32) -> f32 {
  %false = arith.constant dense<false> : tensor<1xi1>
  %r = exg.if %false : tensor<1xi1> ins(%x, %y : f32, f32) -> f32 {
  ^bb0(%a: f32, %b: f32):
    exg.yield %a : f32
  } else {
  ^bb0(%a: f32, %b: f32):
    exg.yield %b : f32
  }
  exg.return %r : f32
}
