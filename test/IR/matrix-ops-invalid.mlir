// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @cholesky_c1(%a: tensor<2x3xf32>) {
  // expected-error @below {{expected square matrices, but got [2, 3]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.cholesky %a : tensor<2x3xf32> -> tensor<2x3xf32>
  exg.return
}

// -----

exg.graph @triangular_solve_c1(%a: tensor<3xf32>) {
  // expected-error @below {{expected square matrices, but got [3]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.triangular_solve %a, %a : tensor<3xf32>, tensor<3xf32> -> tensor<3xf32>
  exg.return
}

// -----

exg.graph @triangular_solve_c2(%a: tensor<3x3xf32>, %b: tensor<2x3xf32>) {
  // expected-error @below {{right-hand sides of [2, 3] do not fit matrices of [3, 3]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.triangular_solve %a, %b : tensor<3x3xf32>, tensor<2x3xf32> -> tensor<2x3xf32>
  exg.return
}
