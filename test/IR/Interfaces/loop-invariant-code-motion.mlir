// RUN: exg-opt %s --loop-invariant-code-motion | FileCheck %s

exg.variable @v = dense<0> : tensor<i32>

// Pure ops leave the loop; effects, and what depends on a carry, stay.
// CHECK-LABEL: @for
// CHECK-NEXT:    arith.muli
// CHECK-NEXT:    exg.for
// CHECK-NEXT:      exg.require
// CHECK-NEXT:      exg.read
// CHECK-NEXT:      arith.addi
exg.graph @for(%n: index, %x: i32, %ok: i1) -> i32 {
  %r = exg.for %i = %n to %n step %n carry (%a = %x) : i32 {
    exg.require %ok, "stays"
    %old = exg.read @v : tensor<i32>
    %square = arith.muli %x, %x : i32
    %next = arith.addi %a, %square : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}

// Both regions belong to the loop.
// CHECK-LABEL: @while
// CHECK-NEXT:    arith.muli
// CHECK-NEXT:    arith.ori
// CHECK-NEXT:    exg.while
// CHECK-NEXT:      arith.cmpi
// CHECK:         } do
// CHECK-NEXT:      arith.addi
exg.graph @while(%x: i32, %y: i32) -> i32 {
  %r = exg.while (%a = %x) : i32 {
    %limit = arith.muli %x, %y : i32
    %more = arith.cmpi slt, %a, %limit : i32
    exg.condition(%more) %a : i32
  } do (%a) {
    %step = arith.ori %x, %y : i32
    %next = arith.addi %a, %step : i32
    exg.yield %next : i32
  }
  exg.return %r : i32
}
