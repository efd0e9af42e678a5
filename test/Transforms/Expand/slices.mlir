// RUN: exg-opt %s --exg-expand-sequences --exg-guard-operands \
// RUN:   | FileCheck %s --implicit-check-not=_slices --implicit-check-not=exg.require

// A start is clamped, so nothing is checked.
// CHECK-LABEL: @gather(
// CHECK:         linalg.generic
// CHECK:           %[[NATURAL:.+]] = arith.maxsi
// CHECK:           arith.minui %[[NATURAL]], %c6
// CHECK:           tensor.extract %arg0[
exg.graph @gather(%x: tensor<9xf32>, %starts: tensor<5x1xi32>) -> tensor<5x3xf32> {
  %r = exg.gather_slices %x[%starts] axes [0] sizes [3] : tensor<9xf32>, tensor<5x1xi32> -> tensor<5x3xf32>
  exg.return %r : tensor<5x3xf32>
}

// Each trip changes one box, unless the clamp has moved it.
// CHECK-LABEL: @scatter(
// CHECK:         exg.for {{.*}} carry (%[[DEST:.+]] = %arg1)
// CHECK:           %[[OLD:.+]] = tensor.extract_slice %[[DEST]][%[[START:.+]]] [2]
// CHECK:           %[[NEW:.+]] = linalg.generic {{.*}} ins(%[[OLD]] :
// CHECK:             arith.cmpi eq, %[[START]]
// CHECK:             arith.select
// CHECK:           tensor.insert_slice %[[NEW]] into %[[DEST]][%[[START]]] [2]
exg.graph @scatter(%u: tensor<5x2xf32>, %x: tensor<9xf32>, %starts: tensor<5x1xi64>) -> tensor<9xf32> {
  %r = exg.scatter_slices (%u) into (%x)[%starts] axes [0]
      : (tensor<5x2xf32>) into (tensor<9xf32>), tensor<5x1xi64> -> tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return %r : tensor<9xf32>
}
