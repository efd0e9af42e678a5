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
exg.graph @for_idle_carries(%n: index, %x: f32) -> (f32, f32) {
  %r:3 = exg.for %i = %n to %n step %n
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
