// RUN: exg-opt %s --canonicalize | FileCheck %s

// The result is the start if there is no trip, so it remains a carry.
// CHECK-LABEL: @below(
// CHECK-DAG:     %[[FROM:.+]] = arith.index_cast %arg0 : i32 to index
// CHECK-DAG:     %[[TO:.+]] = arith.index_cast %arg1 : i32 to index
// CHECK:         %[[R:.+]] = exg.for %[[I:[^ ]+]] = %[[FROM]] to %[[TO]] step %c1
// CHECK-SAME:        carry (%{{.+}} = %arg0) : i32 {
// CHECK-NEXT:      %[[NARROW:.+]] = arith.index_cast %[[I]] : index to i32
// CHECK-NEXT:      %[[NEXT:.+]] = arith.addi %[[NARROW]], %c1_i32
// CHECK-NEXT:      exg.yield %[[NEXT]]
// CHECK:         exg.return %[[R]]
exg.graph @below(%start: i32, %n: i32) -> i32 {
  %step = arith.constant 1 : i32
  %r = exg.while (%i = %start) : i32 {
    %more = arith.cmpi slt, %i, %n : i32
    exg.condition(%more) %i : i32
  } do (%i) {
    %next = arith.addi %i, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @bound_on_the_left(
// CHECK:         exg.for %{{.+}} to %arg1 step %c1 carry
// CHECK-NOT:     exg.while
exg.graph @bound_on_the_left(%start: index, %n: index) -> index {
  %step = arith.constant 1 : index
  %r = exg.while (%i = %start) : index {
    %more = arith.cmpi sgt, %n, %i : index
    exg.condition(%more) %i : index
  } do (%i) {
    %next = arith.addi %i, %step : index
    exg.yield %next : index
  }
  exg.return %r : index
}

// CHECK-LABEL: @inclusive(
// CHECK:         exg.for %{{.+}} to %c127 step %c1 carry
// CHECK-NOT:     exg.while
exg.graph @inclusive(%start: i8) -> i8 {
  %n = arith.constant 126 : i8
  %step = arith.constant 1 : i8
  %r = exg.while (%i = %start) : i8 {
    %more = arith.cmpi sle, %i, %n : i8
    exg.condition(%more) %i : i8
  } do (%i) {
    %next = arith.addi %i, %step : i8
    exg.yield %next : i8
  }
  exg.return %r : i8
}

// The counter reaches at most 124 + 3.
// CHECK-LABEL: @long_step(
// CHECK:         exg.for %{{.+}} to %c125 step %c3 carry
// CHECK-NOT:     exg.while
exg.graph @long_step(%start: i8) -> i8 {
  %n = arith.constant 125 : i8
  %step = arith.constant 3 : i8
  %r = exg.while (%i = %start) : i8 {
    %more = arith.cmpi slt, %i, %n : i8
    exg.condition(%more) %i : i8
  } do (%i) {
    %next = arith.addi %i, %step : i8
    exg.yield %next : i8
  }
  exg.return %r : i8
}

// The counter may reach 125 + 3, which wraps. This and the rest stay.
// CHECK-LABEL: @long_step_wraps(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @long_step_wraps(%start: i8) -> i8 {
  %n = arith.constant 126 : i8
  %step = arith.constant 3 : i8
  %r = exg.while (%i = %start) : i8 {
    %more = arith.cmpi slt, %i, %n : i8
    exg.condition(%more) %i : i8
  } do (%i) {
    %next = arith.addi %i, %step : i8
    exg.yield %next : i8
  }
  exg.return %r : i8
}

// CHECK-LABEL: @inclusive_wraps(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @inclusive_wraps(%start: i8) -> i8 {
  %n = arith.constant 127 : i8
  %step = arith.constant 1 : i8
  %r = exg.while (%i = %start) : i8 {
    %more = arith.cmpi sle, %i, %n : i8
    exg.condition(%more) %i : i8
  } do (%i) {
    %next = arith.addi %i, %step : i8
    exg.yield %next : i8
  }
  exg.return %r : i8
}

// CHECK-LABEL: @inclusive_unknown_bound(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @inclusive_unknown_bound(%start: i32, %n: i32) -> i32 {
  %step = arith.constant 1 : i32
  %r = exg.while (%i = %start) : i32 {
    %more = arith.cmpi sle, %i, %n : i32
    exg.condition(%more) %i : i32
  } do (%i) {
    %next = arith.addi %i, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @long_step_unknown_bound(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @long_step_unknown_bound(%start: i32, %n: i32) -> i32 {
  %step = arith.constant 2 : i32
  %r = exg.while (%i = %start) : i32 {
    %more = arith.cmpi slt, %i, %n : i32
    exg.condition(%more) %i : i32
  } do (%i) {
    %next = arith.addi %i, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @unknown_step(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @unknown_step(%start: i32, %n: i32, %step: i32) -> i32 {
  %r = exg.while (%i = %start) : i32 {
    %more = arith.cmpi slt, %i, %n : i32
    exg.condition(%more) %i : i32
  } do (%i) {
    %next = arith.addi %i, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @negative_step(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @negative_step(%start: i32, %n: i32) -> i32 {
  %step = arith.constant -1 : i32
  %r = exg.while (%i = %start) : i32 {
    %more = arith.cmpi slt, %i, %n : i32
    exg.condition(%more) %i : i32
  } do (%i) {
    %next = arith.addi %i, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @unsigned(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @unsigned(%start: i32, %n: i32) -> i32 {
  %step = arith.constant 1 : i32
  %r = exg.while (%i = %start) : i32 {
    %more = arith.cmpi ult, %i, %n : i32
    exg.condition(%more) %i : i32
  } do (%i) {
    %next = arith.addi %i, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @unequal(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @unequal(%start: i32, %n: i32) -> i32 {
  %step = arith.constant 1 : i32
  %r = exg.while (%i = %start) : i32 {
    %more = arith.cmpi ne, %i, %n : i32
    exg.condition(%more) %i : i32
  } do (%i) {
    %next = arith.addi %i, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @above(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @above(%start: i32, %n: i32) -> i32 {
  %step = arith.constant 1 : i32
  %r = exg.while (%i = %start) : i32 {
    %more = arith.cmpi sgt, %i, %n : i32
    exg.condition(%more) %i : i32
  } do (%i) {
    %next = arith.addi %i, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @multiplies(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @multiplies(%start: i32) -> i32 {
  %n = arith.constant 100 : i32
  %step = arith.constant 3 : i32
  %r = exg.while (%i = %start) : i32 {
    %more = arith.cmpi slt, %i, %n : i32
    exg.condition(%more) %i : i32
  } do (%i) {
    %next = arith.muli %i, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @effect_in_test(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @effect_in_test(%start: i32, %n: i32) -> i32 {
  %step = arith.constant 1 : i32
  %r = exg.while (%i = %start) : i32 {
    %more = arith.cmpi slt, %i, %n : i32
    exg.require %more, "checked once more than there are trips"
    exg.condition(%more) %i : i32
  } do (%i) {
    %next = arith.addi %i, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @forwards_another_value(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @forwards_another_value(%start: i32, %n: i32) -> i32 {
  %step = arith.constant 1 : i32
  %r = exg.while (%i = %start) : i32 {
    %more = arith.cmpi slt, %i, %n : i32
    exg.condition(%more) %start : i32
  } do (%i) {
    %next = arith.addi %i, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// CHECK-LABEL: @wider_than_index(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @wider_than_index(%start: i128, %n: i128) -> i128 {
  %step = arith.constant 1 : i128
  %r = exg.while (%i = %start) : i128 {
    %more = arith.cmpi slt, %i, %n : i128
    exg.condition(%more) %i : i128
  } do (%i) {
    %next = arith.addi %i, %step : i128
    exg.yield %next : i128
  }
  exg.return %r : i128
}

// CHECK-LABEL: @moving_bound(
// CHECK-NOT:     exg.for
// CHECK:         exg.while
exg.graph @moving_bound(%start: i32, %end: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r:2 = exg.while (%i = %start, %n = %end) : i32, i32 {
    %more = arith.cmpi slt, %i, %n : i32
    exg.condition(%more) %i, %n : i32, i32
  } do (%i, %n) {
    %next = arith.addi %i, %one : i32
    %nearer = arith.subi %n, %one : i32
    exg.yield %next, %nearer : i32, i32
  }
  exg.return %r#0 : i32
}
