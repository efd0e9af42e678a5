// RUN: exg-opt %s --linalg-generalize-named-ops --exg-assign-layouts \
// RUN:   --mlir-print-local-scope | FileCheck %s
// RUN: exg-opt %s --linalg-generalize-named-ops --exg-assign-layouts=scratch-budget=262144 \
// RUN:   --mlir-print-local-scope | FileCheck %s --check-prefix=ONE
// RUN: exg-opt %s --linalg-generalize-named-ops --exg-assign-layouts=scratch-budget=262143 \
// RUN:   --mlir-print-local-scope | FileCheck %s --check-prefix=NONE

// One matrix takes 262144 bytes, and the budget is for all packing together.
// ONE:      floordiv
// ONE-NOT:  floordiv
// NONE-NOT: floordiv

!Matrix = tensor<256x256xf32>
!Row = tensor<1x256xf32>

// Weights that the loop does not change are packed ahead of it.
// CHECK-LABEL: @invariant_weights
// CHECK:         %[[PACKED:.+]] = linalg.generic
// CHECK:         exg.for
// CHECK-NEXT:      linalg.generic {{.*}}floordiv{{.*}} ins(%{{.+}}, %[[PACKED]] :
exg.graph @invariant_weights(%n: index, %x: !Matrix, %w: !Matrix) -> !Matrix {
  %r = exg.for %i = %n to %n step %n carry (%a = %x) : !Matrix {
    %p = linalg.matmul ins(%a, %w : !Matrix, !Matrix) outs(%x : !Matrix) -> !Matrix
    exg.yield %p : !Matrix
  }
  exg.return %r : !Matrix
}

// CHECK-LABEL: @carried_weights
// CHECK:         exg.for
// CHECK:           %[[PACKED:.+]] = linalg.generic
// CHECK:           linalg.generic {{.*}}floordiv{{.*}} ins(%{{.+}}, %[[PACKED]] :
exg.graph @carried_weights(%n: index, %x: !Matrix) -> !Matrix {
  %r = exg.for %i = %n to %n step %n carry (%w = %x) : !Matrix {
    %p = linalg.matmul ins(%x, %w : !Matrix, !Matrix) outs(%x : !Matrix) -> !Matrix
    exg.yield %p : !Matrix
  }
  exg.return %r : !Matrix
}

// Two readers of one matrix share its panels.
// CHECK-LABEL: @shared_panels
// CHECK:         %[[PACKED:.+]] = linalg.generic
// CHECK:         ins(%{{.+}}, %[[PACKED]] :
// CHECK:         ins(%{{.+}}, %[[PACKED]] :
exg.graph @shared_panels(%x: !Matrix, %w: !Matrix) -> !Matrix {
  %p = linalg.matmul ins(%x, %w : !Matrix, !Matrix) outs(%x : !Matrix) -> !Matrix
  %q = linalg.matmul ins(%p, %w : !Matrix, !Matrix) outs(%x : !Matrix) -> !Matrix
  exg.return %q : !Matrix
}

// One row reads each weight once, so packing cannot pay.
// CHECK-LABEL: @one_row
// CHECK-NOT:     floordiv
exg.graph @one_row(%x: !Row, %w: !Matrix) -> !Row {
  %p = linalg.matmul ins(%x, %w : !Row, !Matrix) outs(%x : !Row) -> !Row
  exg.return %p : !Row
}

// Each trip counts as a row, and 32 rows pay.
// CHECK-LABEL: @counted_trips
// CHECK:         exg.for
// CHECK-NOT:       floordiv
// CHECK:           exg.yield
// CHECK:         exg.for
// CHECK-NEXT:      linalg.generic {{.*}}floordiv
exg.graph @counted_trips(%x: !Row, %w: !Matrix) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %few = exg.for %i = %c1 to %c32 step %c1 carry (%a = %x) : !Row {
    %p = linalg.matmul ins(%a, %w : !Row, !Matrix) outs(%x : !Row) -> !Row
    exg.yield %p : !Row
  }
  %enough = exg.for %i = %c0 to %c32 step %c1 carry (%a = %few) : !Row {
    %p = linalg.matmul ins(%a, %w : !Row, !Matrix) outs(%x : !Row) -> !Row
    exg.yield %p : !Row
  }
  exg.return %enough : !Row
}

// A loop that cannot be counted is taken to run long enough.
// CHECK-LABEL: @unknown_trips
// CHECK:         exg.for
// CHECK-NEXT:      linalg.generic {{.*}}floordiv
exg.graph @unknown_trips(%n: index, %x: !Row, %w: !Matrix) -> !Row {
  %r = exg.for %i = %n to %n step %n carry (%a = %x) : !Row {
    %p = linalg.matmul ins(%a, %w : !Row, !Matrix) outs(%x : !Row) -> !Row
    exg.yield %p : !Row
  }
  exg.return %r : !Row
}

// The values of a head are one panel wide, but other heads lie between its rows.
// CHECK-LABEL: @one_strided_panel
// CHECK:         %[[PACKED:.+]] = linalg.generic {{.*}} outs(%{{.+}} : tensor<8x1x2048x8xf32>)
// CHECK:         linalg.generic {{.*}} ins(%{{.+}}, %[[PACKED]] :
exg.graph @one_strided_panel(%p: tensor<8x64x2048xf32>, %v: tensor<2048x8x8xf32>,
                             %init: tensor<8x64x8xf32>) -> tensor<8x64x8xf32> {
  %r = linalg.contract indexing_maps = [affine_map<(h, i, j, k) -> (h, i, k)>,
                                        affine_map<(h, i, j, k) -> (k, h, j)>,
                                        affine_map<(h, i, j, k) -> (h, i, j)>]
      ins(%p, %v : tensor<8x64x2048xf32>, tensor<2048x8x8xf32>)
      outs(%init : tensor<8x64x8xf32>) -> tensor<8x64x8xf32>
  exg.return %r : tensor<8x64x8xf32>
}
