// RUN: exg-opt %s --exg-import --exg-expand-sequences --exg-check-extents --exg-guard-operands --exg-append-in-place \
// RUN:   | FileCheck %s
// RUN: exg-opt %s --exg-to-plan | FileCheck %s --check-prefix=PLAN

// One arm appends, and the other leaves the store as it is. The sum reads the longer tensor from the store.
// CHECK-LABEL: exg.graph @main(
// CHECK:         exg.for {{.*}} carry (%[[STORE:[a-z0-9]+]] =
// CHECK:           exg.if
// CHECK-NOT:         tensor.empty({{.*}}x2xf32>
// CHECK:             %[[NEXT:.+]] = tensor.insert_slice %arg1 into %[[STORE]][%{{.+}}, 0] [1, 2] [1, 1]
// CHECK:             tensor.extract_slice %[[NEXT]]
// CHECK:             exg.yield %[[NEXT]]
// CHECK:           else
// CHECK-NOT:         tensor.insert_slice
// CHECK:             exg.yield %[[STORE]]

// PLAN:     exg.for
// PLAN-NOT: exg.copy {{.*}} : memref<?x2xf32
// PLAN:     exg.copy {{.*}} part of a result
func.func @main(%row: tensor<1x2xf32>, %flags: tensor<9xi1>, %zero: tensor<f32>) -> (tensor<?x2xf32>, tensor<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 9 : index
  %init = tensor.cast %row : tensor<1x2xf32> to tensor<?x2xf32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%rows = %init, %sum = %zero) -> (tensor<?x2xf32>, tensor<f32>) {
    %flag = tensor.extract %flags[%i] : tensor<9xi1>
    %next:2 = scf.if %flag -> (tensor<?x2xf32>, tensor<f32>) {
      %longer = tensor.concat dim(0) %rows, %row : (tensor<?x2xf32>, tensor<1x2xf32>) -> tensor<?x2xf32>
      %total = exg.reduce sum %longer axes [0, 1] : tensor<?x2xf32> -> tensor<f32>
      scf.yield %longer, %total : tensor<?x2xf32>, tensor<f32>
    } else {
      scf.yield %rows, %sum : tensor<?x2xf32>, tensor<f32>
    }
    scf.yield %next#0, %next#1 : tensor<?x2xf32>, tensor<f32>
  }
  return %r#0, %r#1 : tensor<?x2xf32>, tensor<f32>
}
