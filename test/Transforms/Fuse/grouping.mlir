// RUN: exg-opt %s --exg-expand-sequences --exg-fuse | FileCheck %s

!Row = tensor<8xf32>
!Matrix = tensor<8x8xf32>

// CHECK-LABEL: @chain
// CHECK:         exg.kernel
// CHECK-NOT:     exg.kernel
// CHECK:           math.exp
// CHECK-NOT:     exg.kernel
// CHECK:           math.tanh
exg.graph @chain(%x: !Row) -> !Row {
  %a = math.exp %x : !Row
  %b = math.tanh %a : !Row
  exg.return %b : !Row
}

// Both readers of %a want the same element in the same kernel.
// CHECK-LABEL: @diamond
// CHECK:         exg.kernel
// CHECK-NOT:     exg.kernel
exg.graph @diamond(%x: !Row) -> !Row {
  %a = math.exp %x : !Row
  %b = math.tanh %a : !Row
  %c = arith.addf %a, %b : !Row
  exg.return %c : !Row
}

// A tensor that must be stored anyway is not computed again.
// CHECK-LABEL: @stored_producer
// CHECK:         %[[A:.+]] = exg.kernel
// CHECK:           math.exp
// CHECK:         exg.kernel ins(%[[A]] :
// CHECK-NOT:       math.exp
exg.graph @stored_producer(%x: !Row) -> (!Row, !Row) {
  %a = math.exp %x : !Row
  %b = math.tanh %a : !Row
  exg.return %a, %b : !Row, !Row
}

// A product takes in its fill and what follows it. It reads each element of its
// operands eight times, so their producer stays out.
// CHECK-LABEL: @product
// CHECK:         %[[A:.+]] = exg.kernel
// CHECK:           math.exp
// CHECK:         exg.kernel ins({{.*}}%[[A]]
// CHECK-NOT:     exg.kernel
// CHECK:           "reduction"
// CHECK-NOT:     exg.kernel
// CHECK:           math.tanh
exg.graph @product(%x: !Matrix, %zero: f32) -> !Matrix {
  %a = math.exp %x : !Matrix
  %init = tensor.splat %zero : !Matrix
  %p = linalg.matmul ins(%a, %x : !Matrix, !Matrix) outs(%init : !Matrix) -> !Matrix
  %r = math.tanh %p : !Matrix
  exg.return %r : !Matrix
}

// A sum reads each element once, so the producer joins; a second sum does not.
// CHECK-LABEL: @two_reductions
// CHECK:         exg.kernel
// CHECK:           math.exp
// CHECK-NOT:     exg.kernel
// CHECK:           "reduction"
// CHECK:         exg.kernel
// CHECK:           "reduction"
exg.graph @two_reductions(%x: !Matrix, %row: !Row, %one: tensor<f32>) -> tensor<f32> {
  %a = math.exp %x : !Matrix
  %b = linalg.reduce { arith.addf } ins(%a : !Matrix) outs(%row : !Row)
      dimensions = [1]
  %c = linalg.reduce { arith.addf } ins(%b : !Row) outs(%one : tensor<f32>)
      dimensions = [0]
  exg.return %c : tensor<f32>
}

// A pad is repeated in each kernel that reads it.
// CHECK-LABEL: @repeated_pad
// CHECK:         exg.kernel
// CHECK:           tensor.pad
// CHECK:           math.exp
// CHECK:         exg.kernel
// CHECK:           tensor.pad
// CHECK:           math.tanh
exg.graph @repeated_pad(%x: tensor<6xf32>, %v: f32) -> (!Row, !Row) {
  %p = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<6xf32> to !Row
  %a = math.exp %p : !Row
  %b = math.tanh %p : !Row
  exg.return %a, %b : !Row, !Row
}

// So is a broadcast.
// CHECK-LABEL: @repeated_broadcast
// CHECK-SAME:    (%[[X:.+]]: tensor<8xf32>,
// CHECK:         exg.kernel ins(%[[X]] : tensor<8xf32>)
// CHECK:           math.exp
// CHECK:         exg.kernel ins(%[[X]] : tensor<8xf32>)
// CHECK:           math.tanh
exg.graph @repeated_broadcast(%x: !Row, %e: !Matrix) -> (!Matrix, !Matrix) {
  %w = linalg.broadcast ins(%x : !Row) outs(%e : !Matrix) dimensions = [0]
  %a = math.exp %w : !Matrix
  %b = math.tanh %w : !Matrix
  exg.return %a, %b : !Matrix, !Matrix
}

// Work does not move into a loop.
// CHECK-LABEL: @across_loop
// CHECK:         math.exp
// CHECK:         exg.for
// CHECK-NOT:       math.exp
exg.graph @across_loop(%n: index, %x: !Row) -> !Row {
  %e = math.exp %x : !Row
  %r = exg.for %i = %n to %n step %n carry (%a = %x) : !Row {
    %next = arith.addf %a, %e : !Row
    exg.yield %next : !Row
  }
  exg.return %r : !Row
}

// A view of a stored tensor stays outside; one between producers goes inside.
// CHECK-LABEL: @views
// CHECK-NEXT:    %[[SLICE:.+]] = tensor.extract_slice
// CHECK:         exg.kernel ins(%[[SLICE]] :
// CHECK:           math.exp
// CHECK:           tensor.expand_shape
// CHECK-NOT:     exg.kernel
// CHECK:           math.tanh
exg.graph @views(%x: tensor<9xf32>) -> tensor<2x4xf32> {
  %s = tensor.extract_slice %x[1] [8] [1] : tensor<9xf32> to !Row
  %a = math.exp %s : !Row
  %v = tensor.expand_shape %a [[0, 1]] output_shape [2, 4] : !Row into tensor<2x4xf32>
  %b = math.tanh %v : tensor<2x4xf32>
  exg.return %b : tensor<2x4xf32>
}
