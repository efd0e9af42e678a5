// RUN: exg-opt %s --exg-expand-sequences --exg-set-target=cpu=haswell --exg-guard-operands --exg-simplify --exg-batch-in-lanes \
// RUN:   | FileCheck %s

// The last group overlaps the one before it.
// CHECK-LABEL: @groups(
// CHECK:         exg.for %[[GROUP:.+]] = %{{.+}} to %c100{{.*}} step %c8
// CHECK:           %[[FIRST:.+]] = arith.minui %[[GROUP]], %c92
// CHECK:           tensor.extract_slice %arg0[%[[FIRST]], 0, 0] [8, 3, 3]
// CHECK:           exg.for {{.*}} : tensor<3x3x8xf32> {
// CHECK:           tensor.insert_slice {{.*}}[%[[FIRST]], 0, 0] [8, 3, 3]
exg.graph @groups(%x: tensor<100x3x3xf32>) -> tensor<100x3x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<100x3x3xf32> {
    %b = exg.matmul %a, %a : tensor<100x3x3xf32>, tensor<100x3x3xf32> -> tensor<100x3x3xf32>
    exg.yield %b : tensor<100x3x3xf32>
  }
  exg.return %r : tensor<100x3x3xf32>
}

// Each group would repeat the product that all systems share.
// CHECK-LABEL: @shared_work(
// CHECK:         exg.for {{.*}} : tensor<3x100xf32> {
// CHECK-NOT:     exg.for
exg.graph @shared_work(%x: tensor<100x3xf32>, %u: tensor<1x50xf32>, %v: tensor<50x3xf32>) -> tensor<100x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<100x3xf32> {
    %shared = exg.matmul %u, %v : tensor<1x50xf32>, tensor<50x3xf32> -> tensor<1x3xf32>
    %b = exg.elementwise mul %a, %shared : tensor<100x3xf32>, tensor<1x3xf32> -> tensor<100x3xf32>
    exg.yield %b : tensor<100x3xf32>
  }
  exg.return %r : tensor<100x3xf32>
}

// CHECK-LABEL: @mixed_systems(
// CHECK-NOT:     x8x
// CHECK:         exg.for {{.*}} : tensor<100x3xf32> {
// CHECK-NOT:     exg.for
exg.graph @mixed_systems(%x: tensor<100x3xf32>) -> tensor<100x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<100x3xf32> {
    %sum = exg.reduce sum %a axes [0] : tensor<100x3xf32> -> tensor<3xf32>
    %b = exg.elementwise div %a, %sum : tensor<100x3xf32>, tensor<3xf32> -> tensor<100x3xf32>
    exg.yield %b : tensor<100x3xf32>
  }
  exg.return %r : tensor<100x3xf32>
}

// CHECK-LABEL: @large_systems(
// CHECK:         exg.for {{.*}} : tensor<100x70xf32> {
// CHECK-NOT:     exg.for
exg.graph @large_systems(%x: tensor<100x70xf32>) -> tensor<100x70xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<100x70xf32> {
    %b = exg.elementwise mul %a, %a : tensor<100x70xf32>, tensor<100x70xf32> -> tensor<100x70xf32>
    exg.yield %b : tensor<100x70xf32>
  }
  exg.return %r : tensor<100x70xf32>
}

// Groups would need a second tensor.
// CHECK-LABEL: @in_place(
// CHECK:         exg.for {{.*}} carry (%{{.+}} = %arg0) : tensor<1000xf32> {
// CHECK-NOT:     exg.for
exg.graph @in_place(%x: tensor<1000xf32> {exg.donated}) -> tensor<1000xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<1000xf32> {
    %b = exg.elementwise mul %a, %a : tensor<1000xf32>, tensor<1000xf32> -> tensor<1000xf32>
    exg.yield %b : tensor<1000xf32>
  }
  exg.return %r : tensor<1000xf32>
}
