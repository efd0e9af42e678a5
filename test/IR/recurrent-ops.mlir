// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @lstm(
// CHECK-NEXT:    exg.lstm %arg0, %arg1, %arg2, %arg3, %arg4, %arg5 :
exg.graph @lstm(%xs: tensor<5x1x3xf32>, %w: tensor<3x8xf32>, %u: tensor<2x8xf32>,
                %b: tensor<8xf32>, %h: tensor<1x2xf32>, %c: tensor<1x2xf32>) {
  %r:3 = exg.lstm %xs, %w, %u, %b, %h, %c
      : (tensor<5x1x3xf32>, tensor<3x8xf32>, tensor<2x8xf32>, tensor<8xf32>,
         tensor<1x2xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>)
  exg.return
}

// CHECK-LABEL: @lstm_reverse(
// CHECK-NEXT:    exg.lstm %arg0, %arg1, %arg2, %arg3, %arg4, %arg5 reverse :
exg.graph @lstm_reverse(%xs: tensor<5x1x3xf32>, %w: tensor<3x8xf32>,
                        %u: tensor<2x8xf32>, %b: tensor<8xf32>, %h: tensor<1x2xf32>,
                        %c: tensor<1x2xf32>) {
  %r:3 = exg.lstm %xs, %w, %u, %b, %h, %c reverse
      : (tensor<5x1x3xf32>, tensor<3x8xf32>, tensor<2x8xf32>, tensor<8xf32>,
         tensor<1x2xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>)
  exg.return
}

// CHECK-LABEL: @gru(
// CHECK-NEXT:    exg.gru %arg0, %arg1, %arg2, %arg3, %arg4, %arg5 :
exg.graph @gru(%xs: tensor<5x1x3xf32>, %w: tensor<3x6xf32>, %u: tensor<2x6xf32>,
               %b: tensor<6xf32>, %ub: tensor<6xf32>, %h: tensor<1x2xf32>) {
  %r:2 = exg.gru %xs, %w, %u, %b, %ub, %h
      : (tensor<5x1x3xf32>, tensor<3x6xf32>, tensor<2x6xf32>, tensor<6xf32>,
         tensor<6xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>)
  exg.return
}

// CHECK-LABEL: @gru_reverse(
// CHECK-NEXT:    exg.gru %arg0, %arg1, %arg2, %arg3, %arg4, %arg5 reverse :
exg.graph @gru_reverse(%xs: tensor<5x1x3xf32>, %w: tensor<3x6xf32>, %u: tensor<2x6xf32>,
                       %b: tensor<6xf32>, %ub: tensor<6xf32>, %h: tensor<1x2xf32>) {
  %r:2 = exg.gru %xs, %w, %u, %b, %ub, %h reverse
      : (tensor<5x1x3xf32>, tensor<3x6xf32>, tensor<2x6xf32>, tensor<6xf32>,
         tensor<6xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>)
  exg.return
}

// CHECK-LABEL: @scan(
// CHECK-NEXT:    exg.scan (%arg0 : tensor<5x3xf32>) carry (%arg1 : i32) reverse -> i32, tensor<5x3xf32> {
// CHECK-NEXT:    ^bb0(%[[ROW:.+]]: tensor<3xf32>, %[[A:.+]]: i32):
// CHECK-NEXT:      exg.yield %[[A]], %[[ROW]]
// CHECK-NEXT:    } {note}
exg.graph @scan(%xs: tensor<5x3xf32>, %n: i32) {
  %r:2 = exg.scan (%xs : tensor<5x3xf32>) carry (%n : i32) reverse
      -> i32, tensor<5x3xf32> {
  ^bb0(%x: tensor<3xf32>, %a: i32):
    exg.yield %a, %x : i32, tensor<3xf32>
  } {note}
  exg.return
}

// CHECK-LABEL: @scan_without_results
// CHECK-NEXT:    exg.scan (%arg0, %arg1 : tensor<5xf32>, tensor<5x2xi1>) {
exg.graph @scan_without_results(%xs: tensor<5xf32>, %ys: tensor<5x2xi1>) {
  exg.scan (%xs, %ys : tensor<5xf32>, tensor<5x2xi1>) {
  ^bb0(%x: tensor<f32>, %y: tensor<2xi1>):
    exg.yield
  }
  exg.return
}
