// DEFINE: %{expand} = exg-opt %s --exg-expand-sequences
// RUN: %{expand} --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not='= exg.'
// RUN: %{expand}=keep=outer | FileCheck %s --check-prefix=OUTER
// RUN: %{expand}=keep=exg.sequence | FileCheck %s --check-prefix=OUTER
// RUN: %{expand}=keep=inner | FileCheck %s --check-prefix=INNER
// RUN: %{expand}=only=outer | FileCheck %s --check-prefix=INNER
// RUN: %{expand}=keep=exg.reduce | FileCheck %s --check-prefix=REDUCE
// RUN: %{expand}=only=exg.sequence | FileCheck %s --check-prefix=LABELS

// A step names the ops that it came from, and the places where they stood.
// CHECK:         math.exp {{.*}} loc("exg.elementwise"("exg.softmax"(
// CHECK-SAME:    "step"
// CHECK-SAME:    "inner"({{.*}}"middle"
// CHECK-SAME:    "outer"("top"

// What is kept stays whole.
// OUTER:      exg.sequence "outer"
// OUTER:        exg.sequence "inner"
// OUTER:          exg.softmax

// INNER-NOT:  "outer"
// INNER:      exg.sequence "inner" (%arg0)
// INNER:        exg.softmax

// An op is also kept when an expansion builds it.
// REDUCE-NOT: exg.sequence
// REDUCE:     exg.reduce max
// REDUCE:     math.exp
// REDUCE:     exg.reduce sum

// LABELS:      @nested
// LABELS-NEXT:   %[[R:.+]] = exg.softmax %arg0
// LABELS-NEXT:   exg.return %[[R]]

exg.graph @nested(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = exg.sequence "outer" (%x) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    %s = exg.sequence "inner" (%a) : (tensor<4xf32>) -> tensor<4xf32> {
    ^bb0(%b: tensor<4xf32>):
      %t = exg.softmax %b axis 0 : tensor<4xf32> -> tensor<4xf32> loc("step")
      exg.yield %t : tensor<4xf32>
    } loc("middle")
    exg.yield %s : tensor<4xf32>
  } loc("top")
  exg.return %r : tensor<4xf32>
}
