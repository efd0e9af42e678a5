// RUN: exg-opt %s --exg-import --split-input-file | FileCheck %s

// The concatenation is cut back, so the carry is proved to keep its shape.
// CHECK-LABEL: @kept(
// CHECK-NOT:     exg.capacity
// CHECK:         exg.return
func.func @kept(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    %size = tensor.dim %a, %c0 : tensor<?xf32>
    %twice = tensor.concat dim(0) %a, %a : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %shifted = tensor.extract_slice %twice[1] [%size] [1] : tensor<?xf32> to tensor<?xf32>
    scf.yield %shifted : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// -----

// Only the rows change, and those of the second carry only because of the first.
// CHECK-LABEL: @revealed(
// CHECK-COUNT-2: exg.capacity
// CHECK-NOT:     exg.capacity
// CHECK:         exg.for {{.*}} : tensor<?x?xf32>, tensor<?x?xf32>, index, index
// CHECK:           exg.extent
// CHECK:           tensor.extract_slice
// CHECK:           tensor.concat
// CHECK:           exg.extent
// CHECK:           tensor.insert_slice
func.func @revealed(%x: tensor<?x?xf32>, %box: tensor<index>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.extract %box[] : tensor<index>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %before = %x) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
    %longer = tensor.concat dim(0) %a, %x : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
    scf.yield %longer, %a : tensor<?x?xf32>, tensor<?x?xf32>
  }
  return %r#0, %r#1 : tensor<?x?xf32>, tensor<?x?xf32>
}
