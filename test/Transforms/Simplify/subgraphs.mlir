// RUN: exg-opt %s --exg-simplify --split-input-file | FileCheck %s

// An unused result frees an argument, two calls down and back up. The entry
// point keeps its signature.
// CHECK-LABEL: @chain(%arg0: f32, %arg1: f32) -> f32
// CHECK-NEXT:    exg.call @outer(%arg0) : (f32) -> f32
// CHECK:         @outer(%arg0: f32) -> f32
// CHECK-NEXT:    exg.call @inner(%arg0) : (f32) -> f32
// CHECK:         @inner(%arg0: f32) -> f32
// CHECK-NEXT:    math.exp
// CHECK-NEXT:    exg.return
exg.graph @chain(%x: f32, %y: f32) -> f32 {
  %z = math.cos %y : f32
  %r:2 = exg.call @outer(%z, %x) : (f32, f32) -> (f32, f32)
  exg.return %r#1 : f32
}
exg.graph private @outer(%x: f32, %y: f32) -> (f32, f32) {
  %r:2 = exg.call @inner(%x, %y) : (f32, f32) -> (f32, f32)
  exg.return %r#0, %r#1 : f32, f32
}
exg.graph private @inner(%x: f32, %y: f32) -> (f32, f32) {
  %a = math.sin %x : f32
  %b = math.exp %y : f32
  exg.return %a, %b : f32, f32
}

// -----

// One call that uses a result keeps it, and an effect keeps its argument.
// CHECK-LABEL: @needed
// CHECK:         @pair(%arg0: f32, %arg1: f32, %arg2: i1) -> (f32, f32)
// CHECK-NEXT:    exg.require
exg.graph @needed(%x: f32, %y: f32, %ok: i1) -> (f32, f32) {
  %a:2 = exg.call @pair(%x, %y, %ok) : (f32, f32, i1) -> (f32, f32)
  %b:2 = exg.call @pair(%y, %x, %ok) : (f32, f32, i1) -> (f32, f32)
  exg.return %a#0, %b#1 : f32, f32
}
exg.graph private @pair(%x: f32, %y: f32, %ok: i1) -> (f32, f32) {
  exg.require %ok, "message"
  exg.return %x, %y : f32, f32
}

// -----

// CHECK-LABEL: @calls_entry
// CHECK:         @entry(%arg0: f32, %arg1: f32) -> f32
exg.graph @calls_entry(%x: f32) {
  %r = exg.call @entry(%x, %x) : (f32, f32) -> f32
  exg.return
}
exg.graph @entry(%x: f32, %y: f32) -> f32 {
  exg.return %x : f32
}
