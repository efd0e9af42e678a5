// RUN: exg-opt %s --exg-expand-sequences=only=exg.sort_by | FileCheck %s

// CHECK-LABEL: @by_key(
// CHECK:           arith.muli
// CHECK:           arith.xori %{{.+}}, %c-2147483648_i32
// CHECK:         exg.sort {{.*}} descending
exg.graph @by_key(%k: tensor<9xi32>, %v: tensor<9xi32>) -> tensor<9xi32> {
  %r:2 = exg.sort_by (%k, %v) axis 0 : (tensor<9xi32>, tensor<9xi32>) -> (tensor<9xi32>, tensor<9xi32>) {
  ^bb0(%k0: i32, %v0: i32, %k1: i32, %v1: i32):
    %a = arith.muli %k0, %v0 : i32
    %b = arith.muli %k1, %v1 : i32
    %before = arith.cmpi ugt, %a, %b : i32
    exg.yield %before : i1
  }
  exg.return %r#1 : tensor<9xi32>
}

// Each side mixes the two items, so there is no key.
// CHECK-LABEL: @by_fraction(
// CHECK-NOT:     exg.sort
// CHECK:         exg.for %{{.+}} to %c4
// CHECK:           exg.for
exg.graph @by_fraction(%k: tensor<9xi32>, %v: tensor<9xi32>) -> tensor<9xi32> {
  %r:2 = exg.sort_by (%k, %v) axis 0 : (tensor<9xi32>, tensor<9xi32>) -> (tensor<9xi32>, tensor<9xi32>) {
  ^bb0(%k0: i32, %v0: i32, %k1: i32, %v1: i32):
    %a = arith.muli %k0, %v1 : i32
    %b = arith.muli %k1, %v0 : i32
    %before = arith.cmpi slt, %a, %b : i32
    exg.yield %before : i1
  }
  exg.return %r#1 : tensor<9xi32>
}
