// RUN: exg-opt %s --canonicalize --exg-expand-sequences | FileCheck %s

// CHECK-LABEL: @emptied
// CHECK-NEXT:    exg.return %arg1, %arg0
exg.graph @emptied(%x: i32, %y: i32) -> (i32, i32) {
  %r:2 = exg.sequence "swap" (%x, %y) : (i32, i32) -> (i32, i32) {
  ^bb0(%a: i32, %b: i32):
    %same = arith.andi %a, %a : i32
    exg.yield %b, %same : i32, i32
  }
  exg.return %r#0, %r#1 : i32, i32
}
