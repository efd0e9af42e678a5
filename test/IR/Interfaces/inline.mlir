// RUN: exg-opt %s --inline --split-input-file | FileCheck %s

// A subgraph with a branch and an effect is inlined into a loop, and then goes.
// CHECK-NOT:   @check
// CHECK-LABEL: @caller
// CHECK-SAME:    (%{{.+}}: index, %[[OK:.+]]: i1)
// CHECK-NEXT:    exg.for
// CHECK-NEXT:      exg.if %[[OK]]
// CHECK-NEXT:        exg.require %[[OK]], "inlined"
// CHECK-NOT:     exg.call
exg.graph private @check(%ok: i1) {
  exg.if %ok {
    exg.require %ok, "inlined"
    exg.yield
  } else {
    exg.yield
  }
  exg.return
}
exg.graph @caller(%n: index, %m: index, %ok: i1) {
  exg.for %i = %n to %m step %n {
    exg.call @check(%ok) : (i1) -> ()
    exg.yield
  }
  exg.return
}

// -----

// The returned values replace the results of the call.
// CHECK-LABEL: @results
// CHECK-SAME:    (%[[X:.+]]: f32, %[[Y:.+]]: f32)
// CHECK-NEXT:    exg.return %[[Y]], %[[X]]
exg.graph @results(%x: f32, %y: f32) -> (f32, f32) {
  %r:2 = exg.call @swap(%x, %y) : (f32, f32) -> (f32, f32)
  exg.return %r#0, %r#1 : f32, f32
}
exg.graph private @swap(%x: f32, %y: f32) -> (f32, f32) {
  exg.return %y, %x : f32, f32
}

// -----

// A graph with an arena stays whole.
// CHECK-LABEL: @planned_callee
// CHECK-NEXT:    exg.call @planned(
exg.graph @planned_callee(%x: memref<f32>, %frame: memref<64xi8>) {
  exg.call @planned(%x) frame(%frame : memref<64xi8>) : (memref<f32>) -> ()
  exg.return
}
exg.graph private @planned(%x: memref<f32>) {
  %arena = exg.arena : !exg.arena<64>
  %s = exg.slot %arena[0] : !exg.arena<64> -> memref<f32>
  exg.copy %s to %x because "" : memref<f32> to memref<f32>
  exg.return
}

// -----

// CHECK-LABEL: @marked_callee
// CHECK-NEXT:    exg.call @marked(
exg.graph @marked_callee(%x: f32) -> f32 {
  %r = exg.call @marked(%x) : (f32) -> f32
  exg.return %r : f32
}
exg.graph private @marked(%x: f32) -> f32 attributes {no_inline} {
  exg.return %x : f32
}
