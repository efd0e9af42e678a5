// Entry points that are called in turn share the variables.

// RUN: exg-run %s --entry=init,step,read | FileCheck %s
// RUN: exg-run %s --entry=init,step,read --target=interp | FileCheck %s
// RUN: exg-run %s --entry=step,init,step,step,read | FileCheck %s --check-prefix=TWICE
// RUN: exg-run %s --entry=step,read | FileCheck %s --check-prefix=INITIAL
// RUN: not exg-run %s --entry=init,missing 2>&1 | FileCheck %s --check-prefix=MISSING

// CHECK:   [6, 10]
// TWICE:   [12, 20]
// INITIAL: [2, 2]
// MISSING: error: {{.*}}missing

exg.variable @state = dense<1> : tensor<2xi32>

exg.graph @init() {
  %start = arith.constant dense<[3, 5]> : tensor<2xi32>
  exg.write @state, %start : tensor<2xi32>
  exg.return
}

exg.graph @step() {
  %old = exg.read @state : tensor<2xi32>
  %new = exg.elementwise add %old, %old : tensor<2xi32>, tensor<2xi32> -> tensor<2xi32>
  exg.write @state, %new : tensor<2xi32>
  exg.return
}

exg.graph @read() -> tensor<2xi32> {
  %r = exg.read @state : tensor<2xi32>
  exg.return %r : tensor<2xi32>
}
