// RUN: exg-opt %s --exg-expand-sequences --exg-split-complex --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not='complex<' --implicit-check-not=unrealized

!Z = tensor<3xcomplex<f32>>
#each = affine_map<(i) -> (i)>

// CHECK-LABEL: private @square(
// CHECK-SAME:      %arg0: tensor<3xf32>, %arg1: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>)
// CHECK:         %[[PARTS:.+]]:2 = linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK:           arith.subf
// CHECK:         exg.return %[[PARTS]]#0, %[[PARTS]]#1
exg.graph private @square(%z: !Z) -> !Z {
  %r = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]} ins(%z : !Z) outs(%z : !Z) {
  ^bb0(%a: complex<f32>, %unused: complex<f32>):
    %p = complex.mul %a, %a : complex<f32>
    linalg.yield %p : complex<f32>
  } -> !Z
  exg.return %r : !Z
}

// CHECK-LABEL: @main(
// CHECK-SAME:      %arg0: tensor<3x2xf32> {exg.complex}, %arg1: index) -> (tensor<3x2xf32> {exg.complex})
// CHECK:         %[[RE:.+]] = tensor.extract_slice %arg0[0, 0] [3, 1]
// CHECK:         %[[IM:.+]] = tensor.extract_slice %arg0[0, 1] [3, 1]
// CHECK:         exg.for {{.*}} carry (%[[A:.+]] = %[[RE]], %[[B:.+]] = %[[IM]])
// CHECK:           exg.call @square(%[[A]], %[[B]])
// CHECK:         tensor.insert_slice {{.*}}[0, 0] [3, 1]
// CHECK:         tensor.insert_slice {{.*}}[0, 1] [3, 1]
exg.graph @main(%z: !Z, %n: index) -> !Z {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%a = %z) : !Z {
    %b = exg.call @square(%a) : (!Z) -> !Z
    exg.yield %b : !Z
  }
  exg.return %r : !Z
}

// CHECK-LABEL: private @constant(
// CHECK:         arith.constant dense<[1.000000e+00, 3.000000e+00]>
// CHECK:         arith.constant dense<[2.000000e+00, 4.000000e+00]>
exg.graph private @constant() -> tensor<2xcomplex<f64>> {
  %z = arith.constant dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f64>>
  exg.return %z : tensor<2xcomplex<f64>>
}

// -----

// expected-error @below {{a variable cannot be complex}}
exg.variable @state = dense<(0.0, 0.0)> : tensor<2xcomplex<f32>>

// -----

// expected-error @below {{a graph without a body cannot take or give complex numbers}}
exg.graph private @external(tensor<2xcomplex<f32>>)
