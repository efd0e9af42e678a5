// RUN: exg-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @after_nothing(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @after_nothing(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = exg.after %x, [] tied : tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// A dependence is a use, so its producer stays.
// CHECK-LABEL: @after_something(
// CHECK:         %[[A:.+]] = math.exp
// CHECK:         exg.after %arg0, [%[[A]] :
exg.graph @after_something(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = math.exp %x : tensor<4xf32>
  %r = exg.after %x, [%a : tensor<4xf32>] : tensor<4xf32>
  exg.return %r : tensor<4xf32>
}
