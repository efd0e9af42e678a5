// RUN: exg-run %s --target=interp --trace 2>&1 | FileCheck %s
// RUN: not exg-run %s --trace 2>&1 | FileCheck %s --check-prefix=CPU

// CPU: error: {{.*}}--target=interp

// Each value is printed when it is computed, under the place of its op.
exg.graph @main() -> tensor<i32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant dense<[2, 3]> : tensor<2xi32>
  %r = exg.for %i = %c0 to %c2 step %c1 carry (%a = %x) : tensor<2xi32> {
    // CHECK: trace.mlir:[[@LINE+2]]:{{.*}}[4, 9]
    // CHECK: trace.mlir:[[@LINE+1]]:{{.*}}[16, 81]
    %square = exg.elementwise mul %a, %a
        : tensor<2xi32>, tensor<2xi32> -> tensor<2xi32>
    exg.yield %square : tensor<2xi32>
  }
  // CHECK: trace.mlir:[[@LINE+1]]:{{.*}}97
  %total = exg.reduce sum %r axes [0] : tensor<2xi32> -> tensor<i32>
  exg.return %total : tensor<i32>
}
