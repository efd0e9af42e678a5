// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @require
// CHECK-SAME:    (%[[OK:.+]]: i1)
// CHECK-NEXT:    exg.require %[[OK]], "the step must be positive"
exg.graph @require(%ok: i1) {
  exg.require %ok, "the step must be positive"
  exg.return
}
