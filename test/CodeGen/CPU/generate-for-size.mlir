// RUN: exg-opt %s --exg-to-llvm=optimize=size | FileCheck %s --check-prefix=SIZE
// RUN: exg-opt %s --exg-to-llvm=optimize=speed | FileCheck %s --check-prefix=SPEED

// The layers differ only in a constant.
// SIZE:      llvm.func internal @exg_kernel_0
// SIZE-NOT:  llvm.func internal @exg_kernel_1
// SPEED:     llvm.func internal @exg_kernel_1
exg.graph @main(%x: tensor<64x64xi32>, %y: tensor<64x64xi32>) -> (tensor<64x64xi32>, tensor<64x64xi32>) {
  %three = arith.constant 3 : i32
  %five = arith.constant 5 : i32
    %a = linalg.map ins(%x : tensor<64x64xi32>) outs(%x : tensor<64x64xi32>) (%in: i32, %out: i32) {
    %sum = arith.addi %in, %three : i32
    linalg.yield %sum : i32
  }

    %b = linalg.map ins(%y : tensor<64x64xi32>) outs(%y : tensor<64x64xi32>) (%in: i32, %out: i32) {
    %sum = arith.addi %in, %five : i32
    linalg.yield %sum : i32
  }

  exg.return %a, %b : tensor<64x64xi32>, tensor<64x64xi32>
}
