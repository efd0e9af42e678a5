// RUN: not exg-opt %s --exg-import=shapes=2x3 2>&1 | FileCheck %s --check-prefix=SYNTAX
// RUN: not exg-opt %s --exg-import=shapes=0:-2x3 2>&1 | FileCheck %s --check-prefix=SYNTAX
// RUN: not exg-opt %s --exg-import=shapes=1:2x3 2>&1 | FileCheck %s --check-prefix=POSITION
// RUN: not exg-opt %s --exg-import=shapes=0:2x4 2>&1 | FileCheck %s --check-prefix=FIT
// RUN: not exg-opt %s --exg-import=shapes=0:6 2>&1 | FileCheck %s --check-prefix=FIT

// SYNTAX: cannot read the shape '{{.+}}'; write an argument's number and its
// POSITION: the shape '1:2x3' is for argument 1, but the entry point has 1
// FIT: does not fit argument 0, which is 'tensor<?x3xf32>'
func.func @main(%x: tensor<?x3xf32>) {
  return
}
