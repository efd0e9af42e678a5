// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s

// Row 4 - i is read, and written to the same place.
// CHECK-LABEL: @scan_reverse
// CHECK:         exg.for %[[I:[^ ]+]] = %c0 to %c5 step %c1
// CHECK-SAME:    carry (%[[A:.+]] = %arg1, %[[OUT:.+]] = %
// CHECK:         %[[AT:.+]] = arith.subi %c4, %[[I]]
// CHECK-NEXT:    %[[ROW:.+]] = tensor.extract_slice %arg0[%[[AT]], 0] [1, 3]
// CHECK-NEXT:    %[[NEXT:.+]] = tensor.insert_slice %[[A]] into %[[OUT]][%[[AT]], 0]
// CHECK-NEXT:    exg.yield %[[ROW]], %[[NEXT]]
exg.graph @scan_reverse(%xs: tensor<5x3xf32>, %init: tensor<3xf32>) -> tensor<5x3xf32> {
  %r:2 = exg.scan (%xs : tensor<5x3xf32>) carry (%init : tensor<3xf32>) reverse
      -> tensor<3xf32>, tensor<5x3xf32> {
  ^bb0(%x: tensor<3xf32>, %last: tensor<3xf32>):
    exg.yield %x, %last : tensor<3xf32>, tensor<3xf32>
  }
  exg.return %r#1 : tensor<5x3xf32>
}

// CHECK-LABEL: @scan_no_rows
// CHECK-NEXT:    exg.return %arg1
exg.graph @scan_no_rows(%xs: tensor<0xf32>, %init: tensor<f32>) -> tensor<f32> {
  %r = exg.scan (%xs : tensor<0xf32>) carry (%init : tensor<f32>) -> tensor<f32> {
  ^bb0(%x: tensor<f32>, %last: tensor<f32>):
    exg.yield %x : tensor<f32>
  }
  exg.return %r : tensor<f32>
}

// CHECK-LABEL: @branch
// CHECK:         %[[FLAG:.+]] = tensor.extract %arg0
// CHECK-NEXT:    exg.if %[[FLAG]] -> f32 {
// CHECK-NEXT:    exg.yield %arg1
// CHECK-NEXT:    } else {
// CHECK-NEXT:    exg.yield %arg2
exg.graph @branch(%flag: tensor<1x1xi1>, %x: f32, %y: f32) -> f32 {
  %r = exg.if %flag : tensor<1x1xi1> ins(%x, %y : f32, f32) -> f32 {
  ^bb0(%a: f32, %b: f32):
    exg.yield %a : f32
  } else {
  ^bb0(%a: f32, %b: f32):
    exg.yield %b : f32
  }
  exg.return %r : f32
}

// CHECK-LABEL: @condition
// CHECK:         %[[GO:.+]] = tensor.extract %
// CHECK-NEXT:    exg.condition(%[[GO]]) %
exg.graph @condition(%first: tensor<i1>, %next: tensor<i1>) -> tensor<i1> {
  %r = exg.while (%go = %first) : tensor<i1> {
    exg.condition(%go : tensor<i1>) %go : tensor<i1>
  } do (%go) {
    exg.yield %next : tensor<i1>
  }
  exg.return %r : tensor<i1>
}

// CHECK-LABEL: @no_ops
// CHECK-NEXT:    exg.return %arg0
exg.graph @no_ops(%x: tensor<4xf32>) -> tensor<4xf32> {
  %one = arith.constant dense<1.0> : tensor<f32>
  %ones = exg.broadcast %one : tensor<f32> -> tensor<4xf32>
  %a = exg.elementwise mul %x, %ones : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  %b = exg.cast %a : tensor<4xf32> -> tensor<4xf32>
  %c = exg.reshape %b : tensor<4xf32> -> tensor<4xf32>
  %d = exg.transpose %c [0] : tensor<4xf32> -> tensor<4xf32>
  %e = exg.pad %d low [0] high [0] : tensor<4xf32> -> tensor<4xf32>
  %f = exg.slice %e offsets [0] sizes [4] : tensor<4xf32> -> tensor<4xf32>
  %g = exg.concat %f axis 0 : tensor<4xf32> -> tensor<4xf32>
  %r = exg.reduce sum %g axes [] : tensor<4xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @scale_by_minus_one
// CHECK-NOT:     arith.constant
// CHECK:         arith.negf
// CHECK-NOT:     arith.mulf
exg.graph @scale_by_minus_one(%x: tensor<4xf32>) -> tensor<4xf32> {
  %factor = arith.constant dense<-1.0> : tensor<f32>
  %r = exg.elementwise mul %x, %factor : tensor<4xf32>, tensor<f32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}
