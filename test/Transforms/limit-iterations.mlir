// RUN: exg-opt %s --exg-limit-iterations=limit=10 | FileCheck %s

// The check is in the body, so a loop of exactly ten trips passes.
// CHECK-LABEL: @while
// CHECK-DAG:     %[[ZERO:.+]] = arith.constant 0 : index
// CHECK-DAG:     %[[ONE:.+]] = arith.constant 1 : index
// CHECK-DAG:     %[[LIMIT:.+]] = arith.constant 10 : index
// CHECK:         %[[R:.+]]:2 = exg.while (%{{.+}} = %{{.+}}, %{{.+}} = %[[ZERO]]) : i1, index {
// CHECK-NEXT:      exg.condition
// CHECK-NEXT:    } do (%[[B:.+]], %[[TRIPS:.+]]) {
// CHECK-NEXT:      %[[OK:.+]] = arith.cmpi slt, %[[TRIPS]], %[[LIMIT]]
// CHECK-NEXT:      exg.require %[[OK]], "the loop needs more than 10 iterations"
// CHECK-NEXT:      %[[NEXT:.+]] = arith.addi %[[TRIPS]], %[[ONE]]
// CHECK-NEXT:      exg.yield %[[B]], %[[NEXT]]
// CHECK:         exg.return %[[R]]#0
exg.graph @while(%go: i1) -> i1 {
  %r = exg.while (%a = %go) : i1 {
    exg.condition(%a) %a : i1
  } do (%b) {
    exg.yield %b : i1
  }
  exg.return %r : i1
}

// An inner loop counts from zero on every trip of the outer one.
// CHECK-LABEL: @nested_for
// CHECK:         exg.for {{.*}} carry
// CHECK:           exg.require
// CHECK:           %[[ZERO:.+]] = arith.constant 0 : index
// CHECK:           exg.for {{.*}} carry (%[[TRIPS:.+]] = %[[ZERO]])
// CHECK:             exg.require
// CHECK-NEXT:        %[[NEXT:.+]] = arith.addi %[[TRIPS]]
// CHECK-NEXT:        exg.condition(%{{.+}}) %[[NEXT]]
exg.graph @nested_for(%n: index, %go: i1) {
  exg.for %i = %n to %n step %n {
    exg.for %j = %n to %n step %n { exg.condition(%go) }
    exg.yield
  }
  exg.return
}

// The trips of a scan are known, so it needs no counter.
// CHECK-LABEL: @scan(
// CHECK-NEXT:    %[[FALSE:.+]] = arith.constant false
// CHECK-NEXT:    exg.require %[[FALSE]], "the loop needs more than 10 iterations"
// CHECK-NEXT:    exg.scan
exg.graph @scan(%xs: tensor<11xf32>, %init: f32) -> (f32, tensor<11xf32>) {
  %r:2 = exg.scan (%xs : tensor<11xf32>) carry (%init : f32) -> f32, tensor<11xf32> {
  ^bb0(%x: tensor<f32>, %a: f32):
    exg.yield %a, %x : f32, tensor<f32>
  }
  exg.return %r#0, %r#1 : f32, tensor<11xf32>
}

// CHECK-LABEL: @scan_at_limit
// CHECK-NOT:     exg.require
exg.graph @scan_at_limit(%xs: tensor<10xf32>) {
  exg.scan (%xs : tensor<10xf32>) {
  ^bb0(%x: tensor<f32>):
    exg.yield
  }
  exg.return
}
