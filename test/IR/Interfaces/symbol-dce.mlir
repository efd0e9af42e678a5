// RUN: exg-opt %s --symbol-dce | FileCheck %s --implicit-check-not=@unreachable

// Only entry points, and what they reach, remain.
// CHECK: exg.variable @state
// CHECK: exg.graph private @reachable
// CHECK: exg.graph @entry
exg.variable @state = dense<0> : tensor<i32>
exg.graph private @reachable() {
  %old = exg.read @state : tensor<i32>
  exg.return
}
exg.graph private @unreachable_leaf() {
  exg.return
}
exg.graph private @unreachable() {
  exg.call @unreachable_leaf() : () -> ()
  exg.return
}
exg.graph @entry() {
  exg.call @reachable() : () -> ()
  exg.return
}
