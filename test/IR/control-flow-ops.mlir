// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @if_with_results
// CHECK-SAME:    (%[[FLAG:.+]]: i1, %[[X:.+]]: f32, %[[Y:.+]]: i32)
// CHECK-NEXT:    exg.if %[[FLAG]] -> f32, i32 {
// CHECK-NEXT:      exg.yield %[[X]], %[[Y]] : f32, i32
// CHECK-NEXT:    } else {
// CHECK-NEXT:      exg.yield %[[X]], %[[Y]] : f32, i32
// CHECK-NEXT:    } {note}
exg.graph @if_with_results(%flag: i1, %x: f32, %y: i32) {
  %r:2 = exg.if %flag -> f32, i32 {
    exg.yield %x, %y : f32, i32
  } else {
    exg.yield %x, %y : f32, i32
  } {note}
  exg.return
}

// CHECK-LABEL: @if_without_results
// CHECK-SAME:    (%[[FLAG:.+]]: i1)
// CHECK-NEXT:    exg.if %[[FLAG]] {
// CHECK-NEXT:      exg.yield
// CHECK-NEXT:    } else {
// CHECK-NEXT:      exg.yield
exg.graph @if_without_results(%flag: i1) {
  exg.if %flag { exg.yield } else { exg.yield }
  exg.return
}

// The two regions name the carries separately.
// CHECK-LABEL: @while_with_carries
// CHECK-SAME:    (%[[FLAG:.+]]: i1, %[[X:.+]]: tensor<4xf32>)
// CHECK-NEXT:    exg.while (%[[GO:.+]] = %[[FLAG]], %[[A:.+]] = %[[X]]) : i1, tensor<4xf32> {
// CHECK-NEXT:      exg.condition(%[[GO]]) %[[GO]], %[[A]] : i1, tensor<4xf32>
// CHECK-NEXT:    } do (%[[AGAIN:.+]], %[[B:.+]]) {
// CHECK-NEXT:      exg.yield %[[AGAIN]], %[[B]] : i1, tensor<4xf32>
// CHECK-NEXT:    } {note}
exg.graph @while_with_carries(%flag: i1, %x: tensor<4xf32>) {
  %r:2 = exg.while (%go = %flag, %a = %x) : i1, tensor<4xf32> {
    exg.condition(%go) %go, %a : i1, tensor<4xf32>
  } do (%again, %b) {
    exg.yield %again, %b : i1, tensor<4xf32>
  } {note}
  exg.return
}

// CHECK-LABEL: @while_without_carries
// CHECK-SAME:    (%[[FLAG:.+]]: i1)
// CHECK-NEXT:    exg.while () {
// CHECK-NEXT:      exg.condition(%[[FLAG]])
// CHECK-NEXT:    } do () {
exg.graph @while_without_carries(%flag: i1) {
  exg.while () { exg.condition(%flag) } do () { exg.yield }
  exg.return
}

// CHECK-LABEL: @for_with_carries
// CHECK-SAME:    (%[[FROM:.+]]: index, %[[TO:.+]]: index, %[[BY:.+]]: index, %[[X:.+]]: f32)
// CHECK-NEXT:    exg.for %[[I:.+]] = %[[FROM]] to %[[TO]] step %[[BY]]
// CHECK-SAME:        carry (%[[A:.+]] = %[[X]], %{{.+}} = %[[FROM]]) : f32, index {
// CHECK-NEXT:      exg.yield %[[A]], %[[I]] : f32, index
// CHECK-NEXT:    } {note}
exg.graph @for_with_carries(%from: index, %to: index, %by: index, %x: f32) {
  %r:2 = exg.for %i = %from to %to step %by
      carry (%a = %x, %last = %from) : f32, index {
    exg.yield %a, %i : f32, index
  } {note}
  exg.return
}

// CHECK-LABEL: @for_with_early_exit
// CHECK-SAME:    (%[[N:.+]]: index, %[[FLAG:.+]]: i1)
// CHECK-NEXT:    exg.for %{{.+}} = %[[N]] to %[[N]] step %[[N]] {
// CHECK-NEXT:      exg.condition(%[[FLAG]])
exg.graph @for_with_early_exit(%n: index, %flag: i1) {
  exg.for %i = %n to %n step %n { exg.condition(%flag) }
  exg.return
}

// CHECK-LABEL: @if_with_inputs
// CHECK-NEXT:    exg.if %arg0 : tensor<1xi1> ins(%arg1 : f32) -> f32 {
// CHECK-NEXT:    ^bb0(%[[A:.+]]: f32):
// CHECK-NEXT:      exg.yield %[[A]]
// CHECK-NEXT:    } else {
// CHECK-NEXT:    ^bb0(%{{.+}}: f32):
// CHECK-NEXT:      exg.yield %arg1
exg.graph @if_with_inputs(%flag: tensor<1xi1>, %x: f32) {
  %r = exg.if %flag : tensor<1xi1> ins(%x : f32) -> f32 {
  ^bb0(%a: f32):
    exg.yield %a : f32
  } else {
  ^bb0(%a: f32):
    exg.yield %x : f32
  }
  exg.return
}

// CHECK-LABEL: @tensor_condition
// CHECK:         exg.condition(%arg0 : tensor<i1>)
exg.graph @tensor_condition(%flag: tensor<i1>) {
  exg.while () { exg.condition(%flag : tensor<i1>) } do () { exg.yield }
  exg.return
}
