// An index outside the axis, on either side, is unpredictable.

// DEFINE: %{check} = 2>&1 | FileCheck %s
// RUN: not exg-run %s --entry=gather_above %{check}
// RUN: not exg-run %s --entry=gather_below %{check}
// RUN: not exg-run %s --entry=gather_wide %{check}
// RUN: not exg-run %s --entry=scatter_above %{check}
// RUN: not exg-run %s --entry=scatter_below %{check}

// CHECK: unpredictable: {{.*}}index-out-of-range.mlir:{{.*}}: an index is outside [0, 2]

exg.graph @gather_above() -> tensor<2xi32> {
  %table = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %ids = arith.constant dense<[0, 3]> : tensor<2xi64>
  %r = exg.gather %table[%ids] axis 0 : tensor<3xi32>, tensor<2xi64> -> tensor<2xi32>
  exg.return %r : tensor<2xi32>
}

exg.graph @gather_below() -> tensor<2xi32> {
  %table = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %ids = arith.constant dense<[0, -2]> : tensor<2xi64>
  %r = exg.gather %table[%ids] axis 0 : tensor<3xi32>, tensor<2xi64> -> tensor<2xi32>
  exg.return %r : tensor<2xi32>
}

exg.graph @gather_wide() -> tensor<2xi32> {
  %table = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %ids = arith.constant dense<[0, 4294967296]> : tensor<2xi64>
  %r = exg.gather %table[%ids] axis 0 : tensor<3xi32>, tensor<2xi64> -> tensor<2xi32>
  exg.return %r : tensor<2xi32>
}

exg.graph @scatter_above() -> tensor<3xi32> {
  %table = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %ids = arith.constant dense<[0, 3]> : tensor<2xi32>
  %r = exg.scatter %ids into %table[%ids] axis 0
      : tensor<2xi32> into tensor<3xi32>, tensor<2xi32>
  exg.return %r : tensor<3xi32>
}

exg.graph @scatter_below() -> tensor<3xi32> {
  %table = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %ids = arith.constant dense<[0, -2]> : tensor<2xi32>
  %r = exg.scatter %ids into %table[%ids] axis 0
      : tensor<2xi32> into tensor<3xi32>, tensor<2xi32>
  exg.return %r : tensor<3xi32>
}
