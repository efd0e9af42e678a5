// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @cholesky(
// CHECK-NEXT:    exg.cholesky %arg0 :
exg.graph @cholesky(%a: tensor<?x3x3xcomplex<f32>>) {
  %l = exg.cholesky %a : tensor<?x3x3xcomplex<f32>> -> tensor<?x3x3xcomplex<f32>>
  exg.return
}

// CHECK-LABEL: @triangular_solve(
// CHECK-NEXT:    exg.triangular_solve %arg0, %arg1 upper unit_diagonal :
exg.graph @triangular_solve(%a: tensor<3x3xf64>, %b: tensor<3x2xf64>) {
  %x = exg.triangular_solve %a, %b upper unit_diagonal : tensor<3x3xf64>, tensor<3x2xf64> -> tensor<3x2xf64>
  exg.return
}
