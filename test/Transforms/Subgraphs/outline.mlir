// RUN: exg-opt %s --split-input-file --exg-outline=min-ops=3 | FileCheck %s
// RUN: exg-opt %s --split-input-file --exg-outline=min-ops=9 \
// RUN:   | FileCheck %s --check-prefix=SHORT

// SHORT-NOT: exg.call

!T = tensor<4xf32>

// The constant that differs is passed, and the other moves into the subgraph.
// CHECK-LABEL: exg.graph private @outlined
// CHECK-NEXT:    %[[SAME:.+]] = arith.constant dense<7.0
// CHECK-NEXT:    arith.mulf %arg0, %arg1
// CHECK-NEXT:    arith.addf %{{.+}}, %[[SAME]]
// CHECK-NEXT:    math.tanh
// CHECK-LABEL: @constants(
// CHECK:         %[[TWO:.+]] = arith.constant dense<2.0
// CHECK:         %[[A:.+]] = exg.call @outlined(%arg0, %[[TWO]])
// CHECK:         %[[THREE:.+]] = arith.constant dense<3.0
// CHECK:         %[[B:.+]] = exg.call @outlined(%[[A]], %[[THREE]])
// CHECK-NEXT:    exg.return %[[B]]
exg.graph @constants(%x: !T) -> !T {
  %w1 = arith.constant dense<2.0> : !T
  %k1 = arith.constant dense<7.0> : !T
  %a1 = arith.mulf %x, %w1 : !T
  %b1 = arith.addf %a1, %k1 : !T
  %r1 = math.tanh %b1 : !T
  %w2 = arith.constant dense<3.0> : !T
  %k2 = arith.constant dense<7.0> : !T
  %a2 = arith.mulf %r1, %w2 : !T
  %b2 = arith.addf %a2, %k2 : !T
  %r2 = math.tanh %b2 : !T
  exg.return %r2 : !T
}

// -----

!T = tensor<4xf32>

// The same ops, connected otherwise, are no repeat.
// CHECK-LABEL: @wiring(
// CHECK-NOT:     exg.call
// CHECK:         exg.return
exg.graph @wiring(%x: !T) -> !T {
  %a1 = math.exp %x : !T
  %b1 = math.sin %a1 : !T
  %r1 = arith.subf %a1, %b1 : !T
  %a2 = math.exp %r1 : !T
  %b2 = math.sin %a2 : !T
  %r2 = arith.subf %b2, %a2 : !T
  exg.return %r2 : !T
}

// -----

!T = tensor<4xf32>

// Nor are ops that differ in an attribute.
// CHECK-LABEL: @attributes(
// CHECK-NOT:     exg.call
// CHECK:         exg.return
exg.graph @attributes(%x: !T) -> !T {
  %a1 = math.exp %x : !T
  %b1 = exg.gelu %a1 : !T
  %r1 = math.sin %b1 : !T
  %a2 = math.exp %r1 : !T
  %b2 = exg.gelu %a2 approximate : !T
  %r2 = math.sin %b2 : !T
  exg.return %r2 : !T
}

// -----

!T = tensor<4xf32>

// A value that is used outside one of the runs becomes a result of all.
// CHECK-LABEL: exg.graph private @outlined
// CHECK:         %[[FIRST:.+]] = math.exp
// CHECK:         %[[LAST:.+]] = math.tanh
// CHECK-NEXT:    exg.return %[[FIRST]], %[[LAST]]
// CHECK-LABEL: @used_outside(
// CHECK-NEXT:    %[[A:.+]]:2 = exg.call @outlined(%arg0)
// CHECK-NEXT:    %[[B:.+]]:2 = exg.call @outlined(%[[A]]#1)
// CHECK-NEXT:    exg.return %[[A]]#0, %[[B]]#1
exg.graph @used_outside(%x: !T) -> (!T, !T) {
  %a1 = math.exp %x : !T
  %b1 = math.sin %a1 : !T
  %r1 = math.tanh %b1 : !T
  %a2 = math.exp %r1 : !T
  %b2 = math.sin %a2 : !T
  %r2 = math.tanh %b2 : !T
  exg.return %a1, %r2 : !T, !T
}

// -----

!T = tensor<4xf32>

// What a region captures becomes an argument.
// CHECK-LABEL: exg.graph private @outlined
// CHECK:         exg.if
// CHECK-LABEL: @regions(
// CHECK-NEXT:    %[[A:.+]] = exg.call @outlined(
// CHECK-SAME:    %arg1
// CHECK-NEXT:    exg.call @outlined(
// CHECK-SAME:    %arg2
exg.graph @regions(%x: !T, %p1: i1, %p2: i1) -> !T {
  %a1 = math.exp %x : !T
  %b1 = exg.if %p1 -> !T {
    exg.yield %a1 : !T
  } else {
    exg.yield %x : !T
  }
  %r1 = math.tanh %b1 : !T
  %a2 = math.exp %r1 : !T
  %b2 = exg.if %p2 -> !T {
    exg.yield %a2 : !T
  } else {
    exg.yield %r1 : !T
  }
  %r2 = math.tanh %b2 : !T
  exg.return %r2 : !T
}

// -----

!T = tensor<4xf32>

// Ops whose regions differ are no repeat.
// CHECK-LABEL: @other_regions(
// CHECK-NOT:     exg.call
// CHECK:         exg.return
exg.graph @other_regions(%x: !T, %p: i1) -> !T {
  %a1 = math.exp %x : !T
  %b1 = exg.if %p -> !T {
    %c = math.sin %a1 : !T
    exg.yield %c : !T
  } else {
    exg.yield %a1 : !T
  }
  %r1 = math.tanh %b1 : !T
  %a2 = math.exp %r1 : !T
  %b2 = exg.if %p -> !T {
    %c = math.cos %a2 : !T
    exg.yield %c : !T
  } else {
    exg.yield %a2 : !T
  }
  %r2 = math.tanh %b2 : !T
  exg.return %r2 : !T
}

// -----

!T = tensor<4xf32>

exg.variable @state = dense<0.0> : !T

// Effects and exg.after keep their order inside the subgraph.
// CHECK-LABEL: exg.graph private @outlined
// CHECK-NEXT:    %[[NEW:.+]] = math.exp
// CHECK-NEXT:    %[[DONE:.+]] = exg.write @state, %[[NEW]]
// CHECK-NEXT:    %[[LATER:.+]] = exg.after %arg0, [%[[DONE]] :
// CHECK-NEXT:    math.tanh %[[LATER]]
// CHECK-LABEL: @effects(
// CHECK-NEXT:    %[[A:.+]] = exg.call @outlined(%arg0)
// CHECK-NEXT:    exg.call @outlined(%[[A]])
exg.graph @effects(%x: !T) -> !T {
  %a1 = math.exp %x : !T
  %done1 = exg.write @state, %a1 : !T -> !exg.token
  %b1 = exg.after %x, [%done1 : !exg.token] : !T
  %r1 = math.tanh %b1 : !T
  %a2 = math.exp %r1 : !T
  %done2 = exg.write @state, %a2 : !T -> !exg.token
  %b2 = exg.after %r1, [%done2 : !exg.token] : !T
  %r2 = math.tanh %b2 : !T
  exg.return %r2 : !T
}
