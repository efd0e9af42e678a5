// RUN: exg-opt %s --canonicalize | FileCheck %s

// Only a requirement that is known to hold goes.
// CHECK-LABEL: @require
// CHECK-NOT:     "always"
// CHECK:         exg.require %{{.+}}, "never"
// CHECK-NEXT:    exg.require %{{.+}}, "perhaps"
exg.graph @require(%ok: i1) {
  %true = arith.constant true
  %false = arith.constant false
  exg.require %true, "always"
  exg.require %false, "never"
  exg.require %ok, "perhaps"
  exg.return
}
