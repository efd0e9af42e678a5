// RUN: exg-opt %s --exg-inline | FileCheck %s --check-prefix=INLINE
// RUN: exg-opt %s --exg-simplify | FileCheck %s --check-prefix=SIMPLIFY
// RUN: exg-opt %s --exg-outline=min-ops=2 | FileCheck %s --check-prefix=OUTLINE

// SIMPLIFY: @negate(%{{.+}}: f32) -> f32
exg.graph private @negate(%x: f32) -> f32 {
  %r = arith.negf %x : f32
  exg.return %r : f32
}

// INLINE:          func.func @function
// INLINE-NEXT:       arith.negf
// OUTLINE:         func.func @function
// OUTLINE-COUNT-6:   math.
func.func @function(%x: f32, %n: index) -> f32 {
  %y = exg.call @negate(%x) : (f32) -> f32
  %r = exg.for %i = %n to %n step %n carry (%a = %y) : f32 {
    %b = math.exp %a : f32
    %c = math.sin %b : f32
    %d = math.cos %c : f32
    %e = math.exp %d : f32
    %f = math.sin %e : f32
    %g = math.cos %f : f32
    exg.yield %g : f32
  }
  return %r : f32
}
