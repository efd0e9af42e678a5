// DEFINE: %{print} = exg-opt %s --exg-print-dependences
// RUN: %{print}='from=x to=d' | FileCheck %s
// RUN: %{print}='from=%%arg0 to=%%3' | FileCheck %s
// RUN: %{print}='from=x to=d chains=1' | FileCheck %s --check-prefix=ONE
// RUN: %{print}='from=x to=e' | FileCheck %s --check-prefix=NONE
// RUN: %{print}='graph=loop from=y to=r' | FileCheck %s --check-prefix=LOOP
// RUN: %{print}='graph=loop from=y to=r#1' | FileCheck %s --check-prefix=APART
// RUN: not %{print}=to=z 2>&1 | FileCheck %s --check-prefix=VALUE
// RUN: not %{print}=graph=other 2>&1 | FileCheck %s --check-prefix=GRAPH

// CHECK:      depends: yes
// CHECK-NEXT: shortest chain: x -> a -> c -> d
// CHECK-DAG:  // chain: x -> a -> b -> c -> d
// CHECK-DAG:  // chain: x -> a -> c -> d
// CHECK-NEXT: between: x, a, b, c, d
// CHECK-NEXT: inputs: x, y
// CHECK-NEXT: outputs: d{{$}}

// ONE:        // chain:
// ONE-NEXT:   between:

// NONE:       depends: no
// NONE-NEXT:  shortest chain: none
// NONE-NEXT:  between: none
// NONE-NEXT:  inputs: y{{$}}

// VALUE:      expected one value called 'z', but the graph has 0
// GRAPH:      the module has no 'exg.graph' called 'other'
exg.graph @main(%x: f32 loc("x"), %y: f32 loc("y"), %ok: i1) -> (f32, f32) {
  %a = math.exp %x : f32 loc("a")
  %b = math.sin %a : f32 loc("b")
  exg.require %ok, "message"
  %c = arith.addf %b, %a : f32 loc("c")
  %d = arith.mulf %c, %y : f32 loc("d")
  %e = math.cos %y : f32 loc("e")
  exg.return %d, %e : f32, f32
}

// A loop is looked into, so its carries are told apart.
// LOOP:       depends: yes
// APART:      depends: no
// APART:      inputs: n, x{{$}}
exg.graph @loop(%n: index loc("n"), %x: f32 loc("x"), %y: f32 loc("y")) -> f32 {
  %r:2 = exg.for %i = %n to %n step %n carry (%a = %x, %b = %x) : f32, f32 {
    %sum = arith.addf %a, %y : f32
    exg.yield %sum, %b : f32, f32
  } loc("r")
  exg.return %r#0 : f32
}
