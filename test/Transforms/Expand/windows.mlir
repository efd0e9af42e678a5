// RUN: exg-opt %s --exg-expand-sequences --mlir-print-local-scope | FileCheck %s --implicit-check-not=_windows

// CHECK-LABEL: @reduce(
// CHECK:         linalg.generic {{.*}}(d0 * 2 + d1 * 3){{.*}}["parallel", "reduction"]
// CHECK:           arith.addf
exg.graph @reduce(%x: tensor<9xf32>, %init: tensor<f32>) -> tensor<3xf32> {
  %r = exg.reduce_windows (%x) from (%init) window [2] strides [2] dilations [3]
      : (tensor<9xf32>), (tensor<f32>) -> tensor<3xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return %r : tensor<3xf32>
}

// Two of the windows of three cover an element, and there is no loop of updates.
// CHECK-LABEL: @scatter(
// CHECK-NOT:     exg.for
// CHECK:         %[[CHOSEN:.+]]:2 = linalg.generic {{.*}} ins(%{{.+}} : tensor<3xi1>)
// CHECK:           arith.cmpf oge
// CHECK:         linalg.generic {{.*}} ins(%{{.+}} : tensor<2xi1>)
// CHECK:           tensor.extract %[[CHOSEN]]#1
exg.graph @scatter(%u: tensor<4xf32>, %init: tensor<f32>, %x: tensor<9xf32>) -> tensor<9xf32> {
  %r = exg.scatter_windows %u into %init by %x window [3] strides [2]
      : tensor<4xf32>, tensor<f32>, tensor<9xf32> -> tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %keep = arith.cmpf oge, %a, %b : f32
    exg.yield %keep : i1
  } combine {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    exg.yield %sum : f32
  }
  exg.return %r : tensor<9xf32>
}
