// DEFINE: %{inline} = exg-opt %s --split-input-file --exg-inline
// RUN: %{inline} | FileCheck %s --check-prefixes=CHECK,FITS
// RUN: %{inline}=max-growth=2 | FileCheck %s --check-prefixes=CHECK,FITS
// RUN: %{inline}=max-growth=1 | FileCheck %s --check-prefixes=CHECK,GROWS

// Graphs that are called once cost nothing, however deep they lie.
// CHECK-NOT:     private
// CHECK-LABEL: @once
// CHECK-NEXT:    %[[A:.+]] = math.exp %arg0
// CHECK-NEXT:    %[[B:.+]] = math.sin %[[A]]
// CHECK-NEXT:    exg.return %[[B]]
exg.graph private @outer(%x: f32) -> f32 {
  %a = exg.call @inner(%x) : (f32) -> f32
  %b = math.sin %a : f32
  exg.return %b : f32
}
exg.graph private @inner(%x: f32) -> f32 {
  %a = math.exp %x : f32
  exg.return %a : f32
}
exg.graph @once(%x: f32) -> f32 {
  %r = exg.call @outer(%x) : (f32) -> f32
  exg.return %r : f32
}

// -----

// The second copy adds two ops; the constant is free.
// CHECK-LABEL: @twice
// FITS-COUNT-2:  math.exp
// FITS-NOT:      @pair
// GROWS-COUNT-2: exg.call @pair
exg.graph @twice(%x: f32) -> f32 {
  %a = exg.call @pair(%x) : (f32) -> f32
  %b = exg.call @pair(%a) : (f32) -> f32
  exg.return %b : f32
}
exg.graph private @pair(%x: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %a = arith.mulf %x, %two : f32
  %b = math.exp %a : f32
  exg.return %b : f32
}

// -----

// A marked graph is still called, and an entry point outlives its calls.
// CHECK-LABEL: @stays
// CHECK-NEXT:    %[[A:.+]] = exg.call @marked(%arg0)
// CHECK-NEXT:    exg.return %[[A]]
// CHECK:         exg.graph private @marked
// CHECK:         exg.graph @entry
exg.graph @stays(%x: f32) -> f32 {
  %a = exg.call @marked(%x) : (f32) -> f32
  %b = exg.call @entry(%a) : (f32) -> f32
  exg.return %b : f32
}
exg.graph private @marked(%x: f32) -> f32 attributes {no_inline} {
  exg.return %x : f32
}
exg.graph @entry(%x: f32) -> f32 {
  exg.return %x : f32
}
