// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s

// CHECK-LABEL: @cholesky(
// CHECK:         exg.for {{.*}} : tensor<5x3x3xf32>
// CHECK:           math.sqrt
// CHECK:           arith.subf
// CHECK:         arith.cmpf ogt
// CHECK:         arith.truncf
exg.graph @cholesky(%a: tensor<5x3x3xf16>) -> tensor<5x3x3xf16> {
  %l = exg.cholesky %a : tensor<5x3x3xf16> -> tensor<5x3x3xf16>
  exg.return %l : tensor<5x3x3xf16>
}

// An upper triangle is solved from its last row.
// CHECK-LABEL: @solve(
// CHECK:         exg.for %[[TRIP:.+]] = {{.*}} carry (%[[REST:.+]] = %arg1)
// CHECK:           %[[ROW:.+]] = arith.subi %{{.+}}, %[[TRIP]]
// CHECK:           tensor.extract_slice %[[REST]][%[[ROW]], 0] [1, 2]
// CHECK-NOT:       complex.div
// CHECK:           complex.mul
exg.graph @solve(%a: tensor<3x3xcomplex<f64>>, %b: tensor<3x2xcomplex<f64>>) -> tensor<3x2xcomplex<f64>> {
  %x = exg.triangular_solve %a, %b upper unit_diagonal
      : tensor<3x3xcomplex<f64>>, tensor<3x2xcomplex<f64>> -> tensor<3x2xcomplex<f64>>
  exg.return %x : tensor<3x2xcomplex<f64>>
}
