// RUN: exg-run %s --repeat=2 | FileCheck %s
// RUN: not exg-run %s --repeat=3 2>&1 | FileCheck %s --check-prefix=FAILS

// Each call adds three to the count, so the third passes seven.
// CHECK: [6, 6]

exg.variable @count = dense<0> : tensor<2xi32>

// The failure leaves a subgraph, a branch and a loop, and names its place.
exg.graph private @check(%n: i32) {
  %seven = arith.constant 7 : i32
  %ok = arith.cmpi sle, %n, %seven : i32
  // FAILS: require.mlir:[[@LINE+1]]:3: the count must not pass seven
  exg.require %ok, "the count must not pass seven"
  exg.return
}

exg.graph @main() -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant dense<1> : tensor<2xi32>
  exg.for %i = %c0 to %c3 step %c1 {
    %old = exg.read @count : tensor<2xi32>
    %new = arith.addi %old, %one : tensor<2xi32>
    exg.write @count, %new : tensor<2xi32>
    %n = tensor.extract %new[%c0] : tensor<2xi32>
    %odd = arith.trunci %n : i32 to i1
    exg.if %odd {
      exg.yield
    } else {
      exg.call @check(%n) : (i32) -> ()
      exg.yield
    }
    exg.yield
  }
  %r = exg.read @count : tensor<2xi32>
  exg.return %r : tensor<2xi32>
}
