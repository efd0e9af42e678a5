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
