// DEFINE: %{simplify} = exg-opt %s --exg-set-target=cpu=generic --exg-expand-sequences --exg-simplify
// RUN: %{simplify} --exg-assign-layouts | FileCheck %s
// RUN: %{simplify} --exg-assign-layouts=scratch-budget=0 | FileCheck %s --check-prefix=NONE

// NONE-LABEL: @all_trips
// NONE-NOT:     "reduction"
// NONE:         exg.for
// NONE:           "reduction"
// NONE-LABEL: @few_trips

!Rows = tensor<20x8xf32>
!Row = tensor<1x8xf32>
!Weights = tensor<8x8xf32>

// The five trips read their rows of one product. That of the carry stays.
// CHECK-LABEL: @all_trips
// CHECK:         %[[ALL:.+]] = linalg.generic {{.*}}"reduction"{{.*}} outs(%{{.+}} : tensor<5x1x8xf32>)
// CHECK:         exg.for %[[I:[^ ]+]] =
// CHECK-NOT:       "reduction"
// CHECK:           %[[DONE:.+]] = arith.subi %[[I]], %c2
// CHECK-NEXT:      %[[TRIP:.+]] = arith.divui %[[DONE]], %c3
// CHECK-NEXT:      tensor.extract_slice %[[ALL]][%[[TRIP]], 0, 0]
// CHECK:           "reduction"{{.*}} outs(%{{.+}} : tensor<1x8xf32>)
// CHECK-NOT:       "reduction"
exg.graph @all_trips(%x: !Rows, %w: !Weights, %start: !Row) -> !Row {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c15 = arith.constant 15 : index
  %r = exg.for %i = %c2 to %c15 step %c3 carry (%h = %start) : !Row {
    %row = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : !Rows to !Row
    %p = exg.matmul %row, %w : !Row, !Weights -> !Row
    %q = exg.matmul %h, %w : !Row, !Weights -> !Row
    %next = arith.addf %p, %q : !Row
    exg.yield %next : !Row
  }
  exg.return %r : !Row
}

// Three rows make too small a product.
// CHECK-LABEL: @few_trips
// CHECK-NOT:     "reduction"
// CHECK:         exg.for
// CHECK:           "reduction"
exg.graph @few_trips(%x: !Rows, %w: !Weights, %start: !Row) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 3 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%h = %start) : !Row {
    %row = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : !Rows to !Row
    %p = exg.matmul %row, %w : !Row, !Weights -> !Row
    %next = arith.addf %p, %h : !Row
    exg.yield %next : !Row
  }
  exg.return %r : !Row
}

// The rows need a static shape.
// CHECK-LABEL: @unknown_trips
// CHECK-NOT:     "reduction"
// CHECK:         exg.for
// CHECK:           "reduction"
exg.graph @unknown_trips(%x: !Rows, %w: !Weights, %start: !Row, %n: index) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%h = %start) : !Row {
    %row = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : !Rows to !Row
    %p = exg.matmul %row, %w : !Row, !Weights -> !Row
    %next = arith.addf %p, %h : !Row
    exg.yield %next : !Row
  }
  exg.return %r : !Row
}

// The trips after an exit may not read their rows.
// CHECK-LABEL: @early_exit
// CHECK-NOT:     "reduction"
// CHECK:         exg.for
// CHECK:           "reduction"
exg.graph @early_exit(%x: !Rows, %w: !Weights, %start: !Row, %last: index) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 20 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%h = %start) : !Row {
    %row = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : !Rows to !Row
    %p = exg.matmul %row, %w : !Row, !Weights -> !Row
    %next = arith.addf %p, %h : !Row
    %more = arith.cmpi ne, %i, %last : index
    exg.condition(%more) %next : !Row
  }
  exg.return %r : !Row
}

// The data depend on the counter, but also on the carry.
// CHECK-LABEL: @carried_data
// CHECK-NOT:     "reduction"
// CHECK:         exg.for
// CHECK:           "reduction"
exg.graph @carried_data(%x: !Rows, %w: !Weights, %start: !Row) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 20 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%h = %start) : !Row {
    %row = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : !Rows to !Row
    %sum = arith.addf %row, %h : !Row
    %next = exg.matmul %sum, %w : !Row, !Weights -> !Row
    exg.yield %next : !Row
  }
  exg.return %r : !Row
}

// No two trips share their weights.
// CHECK-LABEL: @changing_weights
// CHECK-NOT:     "reduction"
// CHECK:         exg.for
// CHECK:           "reduction"
exg.graph @changing_weights(%x: !Rows, %w: !Weights, %start: !Row) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 12 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%h = %start) : !Row {
    %row = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : !Rows to !Row
    %own = tensor.extract_slice %x[%i, 0] [8, 8] [1, 1] : !Rows to !Weights
    %p = exg.matmul %row, %own : !Row, !Weights -> !Row
    %next = arith.addf %p, %h : !Row
    exg.yield %next : !Row
  }
  exg.return %r : !Row
}
