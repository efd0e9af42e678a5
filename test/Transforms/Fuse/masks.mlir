// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse | FileCheck %s

!Row = tensor<32xf32>
!Matrix = tensor<32x32xf32>

// A mask is computed again in each kernel that reads it.
// CHECK-LABEL: @from_indices
// CHECK:         exg.kernel ins(%arg0 : tensor<32x32xf32>)
// CHECK:           arith.cmpi
// CHECK:         exg.kernel ins(%arg1 : tensor<32x32xf32>)
// CHECK:           arith.cmpi
exg.graph @from_indices(%x: !Matrix, %y: !Matrix) -> (!Matrix, !Matrix) {
  %mask = tensor.generate {
  ^bb0(%i: index, %j: index):
    %sees = arith.cmpi ule, %j, %i : index
    tensor.yield %sees : i1
  } : tensor<32x32xi1>
  %zero = arith.constant dense<0.0> : !Matrix
  %a = arith.select %mask, %x, %zero : tensor<32x32xi1>, !Matrix
  %b = arith.select %mask, %y, %zero : tensor<32x32xi1>, !Matrix
  exg.return %a, %b : !Matrix, !Matrix
}

// It may come from small tensors, and serve many heads.
// CHECK-LABEL: @from_small_tensors
// CHECK-NOT:     exg.kernel
// CHECK:         exg.kernel {{.*}} outs(%{{.+}} : tensor<4x32x32xf32>)
// CHECK:           arith.mulf
// CHECK-NOT:     exg.kernel
exg.graph @from_small_tensors(%rows: tensor<32x1xf32>, %keys: !Row, %x: tensor<4x32x32xf32>)
    -> tensor<4x32x32xf32> {
  %mask = exg.elementwise mul %rows, %keys : tensor<32x1xf32>, !Row -> !Matrix
  %r = exg.elementwise add %x, %mask : tensor<4x32x32xf32>, !Matrix -> tensor<4x32x32xf32>
  exg.return %r : tensor<4x32x32xf32>
}

// A division is not cheap.
// CHECK-LABEL: @costly_step
// CHECK:         %[[STORED:.+]] = exg.kernel
// CHECK:           arith.divf
// CHECK:         exg.kernel ins({{.*}}%[[STORED]]
// CHECK-NOT:       arith.divf
exg.graph @costly_step(%rows: tensor<32x1xf32>, %keys: !Row, %x: tensor<4x32x32xf32>)
    -> tensor<4x32x32xf32> {
  %mask = exg.elementwise div %rows, %keys : tensor<32x1xf32>, !Row -> !Matrix
  %r = exg.elementwise add %x, %mask : tensor<4x32x32xf32>, !Matrix -> tensor<4x32x32xf32>
  exg.return %r : tensor<4x32x32xf32>
}

// Nothing is saved if an operand is as large as the result.
// CHECK-LABEL: @large_operand
// CHECK:         %[[STORED:.+]] = exg.kernel
// CHECK:           arith.mulf
// CHECK:         exg.kernel ins({{.*}}%[[STORED]]
// CHECK-NOT:       arith.mulf
exg.graph @large_operand(%all: !Matrix, %keys: !Row, %x: tensor<4x32x32xf32>)
    -> tensor<4x32x32xf32> {
  %mask = exg.elementwise mul %all, %keys : !Matrix, !Row -> !Matrix
  %r = exg.elementwise add %x, %mask : tensor<4x32x32xf32>, !Matrix -> tensor<4x32x32xf32>
  exg.return %r : tensor<4x32x32xf32>
}

// A product would compute it in its innermost loop.
// CHECK-LABEL: @operand_of_a_product
// CHECK:         %[[STORED:.+]] = exg.kernel
// CHECK:           arith.subf
// CHECK:         exg.kernel ins({{.*}}%[[STORED]]
// CHECK-NOT:       arith.subf
exg.graph @operand_of_a_product(%rows: tensor<32x1xf32>, %keys: !Row, %x: !Matrix) -> !Matrix {
  %mask = exg.elementwise sub %rows, %keys : tensor<32x1xf32>, !Row -> !Matrix
  %r = exg.matmul %mask, %x : !Matrix, !Matrix -> !Matrix
  exg.return %r : !Matrix
}
