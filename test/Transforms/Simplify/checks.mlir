// RUN: exg-opt %s --exg-simplify | FileCheck %s

// CHECK-LABEL: @repeated
// CHECK-NEXT:    exg.require %arg0, "first"
// CHECK-NEXT:    exg.require %arg1, "other"
// CHECK-NEXT:    exg.return
exg.graph @repeated(%a: i1, %b: i1) {
  exg.require %a, "first"
  exg.require %b, "other"
  exg.require %a, "again"
  exg.return
}
