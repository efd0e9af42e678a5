// RUN: exg-opt %s --exg-expand-sequences --exg-simplify | FileCheck %s

!Scores = tensor<4x12xf32>

// The product takes the powers, scaled to a sum below one, and only its result
// is divided.
// CHECK-LABEL: @divided_afterward
// CHECK:         arith.constant {{.*}}6.250000e-02
// CHECK:         math.exp
// CHECK:         arith.divf
// CHECK-NEXT:    linalg.yield
// CHECK-NOT:     -> tensor<4x12xf32>
// CHECK:         exg.return
exg.graph @divided_afterward(%s: !Scores, %v: tensor<12x2xf32>) -> tensor<4x2xf32> {
  %w = exg.softmax %s axis 1 : !Scores -> !Scores
  %y = exg.matmul %w, %v : !Scores, tensor<12x2xf32> -> tensor<4x2xf32>
  exg.return %y : tensor<4x2xf32>
}

// CHECK-LABEL: @weights_are_returned
// CHECK:         arith.divf
// CHECK:         -> tensor<4x12xf32>
exg.graph @weights_are_returned(%s: !Scores, %v: tensor<12x2xf32>)
    -> (tensor<4x2xf32>, !Scores) {
  %w = exg.softmax %s axis 1 : !Scores -> !Scores
  %y = exg.matmul %w, %v : !Scores, tensor<12x2xf32> -> tensor<4x2xf32>
  exg.return %y, %w : tensor<4x2xf32>, !Scores
}

// CHECK-LABEL: @along_the_rows
// CHECK:         arith.divf
// CHECK:         -> tensor<4x12xf32>
exg.graph @along_the_rows(%s: !Scores, %v: tensor<12x2xf32>) -> tensor<4x2xf32> {
  %w = exg.softmax %s axis 0 : !Scores -> !Scores
  %y = exg.matmul %w, %v : !Scores, tensor<12x2xf32> -> tensor<4x2xf32>
  exg.return %y : tensor<4x2xf32>
}
