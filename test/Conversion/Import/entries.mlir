// RUN: split-file %s %t
// RUN: exg-opt %t/two.mlir --exg-import | FileCheck %s --check-prefix=BOTH
// RUN: exg-opt %t/two.mlir --exg-import=entry=inner \
// RUN:   | FileCheck %s --check-prefix=INNER --implicit-check-not=@outer
// RUN: exg-opt %t/two.mlir --exg-import=entry=outer \
// RUN:   | FileCheck %s --check-prefix=OUTER
// RUN: not exg-opt %t/two.mlir --exg-import=entry=other 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// RUN: not exg-opt %t/two.mlir --exg-import=shapes=0:4 2>&1 \
// RUN:   | FileCheck %s --check-prefix=AMBIGUOUS
// RUN: not exg-opt %t/none.mlir --exg-import=entry=hidden 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NONE

// BOTH: exg.graph @inner
// BOTH: exg.graph @outer

// INNER: exg.graph @inner

// An entry point that the chosen one calls becomes a subgraph.
// OUTER: exg.graph private @inner
// OUTER: exg.graph @outer

// UNKNOWN: no entry point 'other'; give the option 'entry' one of: inner, outer
// AMBIGUOUS: several entry points and none is 'main'
// NONE: the module has no entry point: no public function or graph

//--- two.mlir
func.func @inner() {
  return
}
func.func @outer() {
  call @inner() : () -> ()
  return
}

//--- none.mlir
func.func private @hidden() {
  return
}
