// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s --implicit-check-not=exg.if

// CHECK-LABEL: @compress(
// CHECK:         %[[LOOP:.+]]:2 = exg.for
// CHECK:           tensor.insert
// CHECK:         %[[COUNT:.+]] = exg.extent %[[LOOP]]#1 at_most %c5
// CHECK:         tensor.extract_slice %[[LOOP]]#0[0] [%[[COUNT]]] [1]
// CHECK-NOT:     exg.require
// CHECK:         exg.return
exg.graph @compress(%x: tensor<5x4xf32>, %mask: tensor<5xi1>) -> tensor<?x4xf32> {
  %r:2 = exg.compress %x by %mask axis 0 : tensor<5x4xf32>, tensor<5xi1> -> tensor<?x4xf32>, tensor<?xi64>
  exg.return %r#0 : tensor<?x4xf32>
}

// CHECK-LABEL: @unique(
// CHECK:         arith.cmpf une
// CHECK:         exg.extent %{{.+}} at_most %c9
// CHECK-NOT:     exg.extent
// CHECK:         exg.return
exg.graph @unique(%x: tensor<9xf32>) -> tensor<?xf32> {
  %r:4 = exg.unique %x axis 0 : tensor<9xf32> -> tensor<?xf32>, tensor<?xi64>, tensor<9xi64>, tensor<?xi64>
  exg.return %r#0 : tensor<?xf32>
}

// The loop ends once it has kept three.
// CHECK-LABEL: @suppress_boxes(
// CHECK:           arith.divf
// CHECK:           exg.condition
// CHECK:         exg.extent %{{.+}} at_most %c3
exg.graph @suppress_boxes(%boxes: tensor<9x4xf32>, %scores: tensor<9xf32>, %half: tensor<f32>) -> tensor<?xi64> {
  %k = arith.constant 3 : index
  %r = exg.suppress_boxes %boxes, %scores overlap %half limit %k : tensor<9x4xf32>, tensor<9xf32>, tensor<f32> -> tensor<?xi64>
  exg.return %r : tensor<?xi64>
}

// CHECK-LABEL: @random_bits(
// CHECK:         linalg.generic
// CHECK-COUNT-20:  arith.shli %{{.+}} : i32
// CHECK-NOT:     linalg.generic
exg.graph @random_bits(%key: tensor<i64>, %counters: tensor<4xi64>) -> tensor<4xi64> {
  %r = exg.random_bits %key, %counters : tensor<i64>, tensor<4xi64> -> tensor<4xi64>
  exg.return %r : tensor<4xi64>
}
