// RUN: exg-opt %s --exg-expand-sequences --exg-fuse | FileCheck %s

// A kernel has one reduction, so one product is stored: after it has been narrowed.
// CHECK:     exg.kernel {{.*}} outs(%{{.*}} : tensor<8x8xi8>)
// CHECK:     exg.kernel {{.*}} outs(%{{.*}} : tensor<8x8xi8>)
// CHECK-NOT: exg.kernel
exg.graph @residual(%a: tensor<8x8xi32>, %b: tensor<8x8xi32>) -> tensor<8x8xi8> {
  %p = exg.matmul %a, %b : tensor<8x8xi32>, tensor<8x8xi32> -> tensor<8x8xi32>
  %x = arith.trunci %p : tensor<8x8xi32> to tensor<8x8xi8>
  %q = exg.matmul %b, %a : tensor<8x8xi32>, tensor<8x8xi32> -> tensor<8x8xi32>
  %y = arith.trunci %q : tensor<8x8xi32> to tensor<8x8xi8>
  %r = arith.addi %x, %y : tensor<8x8xi8>
  exg.return %r : tensor<8x8xi8>
}
