// RUN: exg-opt %s --exg-lift-captures | FileCheck %s
// RUN: exg-opt %s --exg-lift-captures --canonicalize | FileCheck %s --check-prefix=UNDONE

// Both regions take what either uses, each value once.
// CHECK-LABEL: @branch
// CHECK-NEXT:    exg.if %arg0 ins(%arg1, %arg2 : f32, f32) -> f32 {
// CHECK-NEXT:    ^bb0(%[[X:.+]]: f32, %{{.+}}: f32):
// CHECK-NEXT:    arith.addf %[[X]], %[[X]]
// CHECK:         ^bb0(%{{.+}}: f32, %[[Y:.+]]: f32):
// CHECK-NEXT:    exg.yield %[[Y]]
// UNDONE:        exg.if %arg0 -> f32 {
exg.graph @branch(%flag: i1, %x: f32, %y: f32) -> f32 {
  %r = exg.if %flag -> f32 {
    %twice = arith.addf %x, %x : f32
    exg.yield %twice : f32
  } else {
    exg.yield %y : f32
  }
  exg.return %r : f32
}

// A value passes through each loop on its way in.
// CHECK-LABEL: @nested_loops
// CHECK-NEXT:    exg.for {{.*}} carry (%[[A:.+]] = %arg2, %[[OUTER:.+]] = %arg3) : f32, f32 {
// CHECK-NEXT:    exg.while (%[[B:.+]] = %[[A]], %[[TESTED:.+]] = %[[OUTER]])
// CHECK-NEXT:    arith.cmpf olt, %[[B]], %[[TESTED]]
// CHECK-NEXT:    exg.condition(%{{.+}}) %[[B]], %[[TESTED]]
// CHECK-NEXT:    } do (%[[C:.+]], %[[INNER:.+]]) {
// CHECK-NEXT:    %[[NEXT:.+]] = arith.addf %[[C]], %[[INNER]]
// CHECK-NEXT:    exg.yield %[[NEXT]], %[[INNER]]
// CHECK:         exg.yield %{{.+}}#0, %[[OUTER]]
// UNDONE:        exg.for {{.*}} : f32 {
// UNDONE-NEXT:     exg.while {{.*}} : f32 {
exg.graph @nested_loops(%n: index, %m: index, %x: f32, %y: f32) -> f32 {
  %r = exg.for %i = %n to %m step %n carry (%a = %x) : f32 {
    %s = exg.while (%b = %a) : f32 {
      %more = arith.cmpf olt, %b, %y : f32
      exg.condition(%more) %b : f32
    } do (%b) {
      %next = arith.addf %b, %y : f32
      exg.yield %next : f32
    }
    exg.yield %s : f32
  }
  exg.return %r : f32
}

// CHECK-LABEL: @scan
// CHECK-NEXT:    %[[R:.+]]:2 = exg.scan (%arg0 : tensor<5xf32>) carry (%arg1 : tensor<f32>)
// CHECK-NEXT:    ^bb0(%[[ROW:.+]]: tensor<f32>, %[[Y:.+]]: tensor<f32>):
// CHECK-NEXT:    %[[SUM:.+]] = arith.addf %[[ROW]], %[[Y]]
// CHECK-NEXT:    exg.yield %[[Y]], %[[SUM]]
// CHECK:         exg.return %[[R]]#1
exg.graph @scan(%xs: tensor<5xf32>, %y: tensor<f32>) -> tensor<5xf32> {
  %r = exg.scan (%xs : tensor<5xf32>) -> tensor<5xf32> {
  ^bb0(%x: tensor<f32>):
    %sum = arith.addf %x, %y : tensor<f32>
    exg.yield %sum : tensor<f32>
  }
  exg.return %r : tensor<5xf32>
}
