// DEFINE: %{extract} = exg-opt %s --exg-extract-graph
// RUN: %{extract}='from=a to=c,b' | FileCheck %s
// RUN: %{extract}='from=c to=d name=tail' | FileCheck %s --check-prefix=TAIL
// RUN: not %{extract}='to=d name=main' 2>&1 | FileCheck %s --check-prefix=TAKEN
// RUN: not %{extract}=from=a 2>&1 | FileCheck %s --check-prefix=NO-RESULT

// The original stays, and the requirement is left out of the new graph.
// CHECK:      exg.graph @main
// CHECK:        exg.require
// CHECK:      exg.graph @extracted(%arg0: f32) -> (f32, f32) {
// CHECK-NEXT:   %[[B:.+]] = math.sin %arg0
// CHECK-NEXT:   %[[C:.+]] = arith.addf %[[B]], %arg0
// CHECK-NEXT:   exg.return %[[C]], %[[B]]

// Another value that it needs becomes a further argument.
// TAIL:       exg.graph @tail(%arg0: f32, %arg1: f32) -> f32 {
// TAIL-NEXT:    %[[D:.+]] = arith.mulf %arg0, %arg1
// TAIL-NEXT:    exg.return %[[D]]

// TAKEN:      'main' exists already
// NO-RESULT:  the option 'to' must name one or more values of one block
exg.graph @main(%x: f32 loc("x"), %y: f32 loc("y"), %ok: i1) -> (f32, f32) {
  %a = math.exp %x : f32 loc("a")
  %b = math.sin %a : f32 loc("b")
  exg.require %ok, "message"
  %c = arith.addf %b, %a : f32 loc("c")
  %d = arith.mulf %c, %y : f32 loc("d")
  %e = math.cos %y : f32 loc("e")
  exg.return %d, %e : f32, f32
}
