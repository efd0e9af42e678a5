// A kernel that is written by hand is checked as its ops would be outside it.

// RUN: not exg-run %s --entry=divide 2>&1 | FileCheck %s --check-prefix=DIVIDE
// RUN: not exg-run %s --entry=require 2>&1 | FileCheck %s --check-prefix=REQUIRE

exg.graph @divide() -> tensor<2xi32> {
  %x = arith.constant dense<[1, 0]> : tensor<2xi32>
  %r = exg.kernel ins(%x : tensor<2xi32>) outs(%x : tensor<2xi32>) {
  ^bb0(%a: tensor<2xi32>):
    %twice = arith.addi %a, %a : tensor<2xi32>
    // DIVIDE: unpredictable: {{.*}}.mlir:[[@LINE+1]]:10: an integer division is by zero
    %q = arith.divsi %twice, %a : tensor<2xi32>
    exg.yield %q : tensor<2xi32>
  } -> tensor<2xi32>
  exg.return %r : tensor<2xi32>
}

exg.graph @require() -> tensor<2xi32> {
  %x = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = exg.kernel ins(%x : tensor<2xi32>) outs(%x : tensor<2xi32>) {
  ^bb0(%a: tensor<2xi32>):
    %false = arith.constant false
    // REQUIRE: unpredictable: {{.*}}.mlir:[[@LINE+1]]:5: never
    exg.require %false, "never"
    exg.yield %a : tensor<2xi32>
  } -> tensor<2xi32>
  exg.return %r : tensor<2xi32>
}
