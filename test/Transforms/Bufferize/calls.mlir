// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=exg.copy

// Callers go by a summary of what the callee reads, modifies and returns.

!Row = tensor<8xf32>
!Half = tensor<4xf32>
!Matrix = tensor<8x8xf32>

// A subgraph updates its argument, and then has nothing to return.
// CHECK-LABEL: @set(
// CHECK-SAME:    %arg0: memref<8xf32> {exg.donated}, %arg1: index, %arg2: f32) {
// CHECK-NEXT:    memref.store
exg.graph private @set(%x: !Row, %i: index, %v: f32) -> !Row {
  %r = tensor.insert %v into %x[%i] : !Row
  exg.return %r : !Row
}

// Only the call whose argument may not change pays for that.
// CHECK-LABEL: @donation
// CHECK:         exg.copy %arg0 to %[[OUT:.+]] because "a callee overwrites its argument, and
// CHECK-NEXT:    exg.call @set(%[[OUT]],
// CHECK-NEXT:    exg.call @set(%[[OUT]],
exg.graph @donation(%x: !Row, %i: index, %j: index, %v: f32) -> !Row {
  %a = exg.call @set(%x, %i, %v) : (!Row, index, f32) -> !Row
  %b = exg.call @set(%a, %j, %v) : (!Row, index, f32) -> !Row
  exg.return %b : !Row
}

// CHECK-LABEL: @itself_and_tail
// CHECK-SAME:    (%arg0: memref<8xf32>) {
exg.graph private @itself_and_tail(%x: !Row) -> (!Row, !Half) {
  %tail = tensor.extract_slice %x[4] [4] [1] : !Row to !Half
  exg.return %x, %tail : !Row, !Half
}

// The caller makes the views that the callee would return.
// CHECK-LABEL: @results_alias_argument
// CHECK-DAG:     %[[TAIL:.+]] = memref.subview %arg0[4] [4] [1]
// CHECK-DAG:     memref.load %arg0[
// CHECK-DAG:     memref.load %[[TAIL]][
exg.graph @results_alias_argument(%x: !Row, %i: index) -> (f32, f32) {
  %same, %tail = exg.call @itself_and_tail(%x) : (!Row) -> (!Row, !Half)
  %a = tensor.extract %same[%i] : !Row
  %b = tensor.extract %tail[%i] : !Half
  exg.return %a, %b : f32, f32
}

// One output serves both results. It may be the input, which is read elementwise.
// CHECK-LABEL: @exp_twice
// CHECK-SAME:    (%arg0: memref<8xf32>, %arg1: memref<8xf32> {exg.output, exg.shares = array<i64: 0>}) {
exg.graph private @exp_twice(%x: !Row) -> (!Row, !Row) {
  %r = math.exp %x : !Row
  exg.return %r, %r : !Row, !Row
}

// CHECK-LABEL: @results_alias_each_other
// CHECK:         exg.call @exp_twice(%arg0, %[[A:.+]]) :
// CHECK:         exg.copy %[[A]] to
// CHECK:         memref.store
exg.graph @results_alias_each_other(%x: !Row, %i: index, %v: f32) -> !Row {
  %a, %b = exg.call @exp_twice(%x) : (!Row) -> (!Row, !Row)
  %new = tensor.insert %v into %a[%i] : !Row
  %r = arith.addf %new, %b : !Row
  exg.return %r : !Row
}

// CHECK-LABEL: @output_shares_input
// CHECK:         exg.for
// CHECK-NEXT:      exg.call @exp_twice(%[[OUT:.+]], %[[OUT]]) :
exg.graph @output_shares_input(%x: !Row, %n: index) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = math.tanh %x : !Row
  %r = exg.for %i = %c0 to %n step %c1 carry (%t = %start) : !Row {
    %next:2 = exg.call @exp_twice(%t) : (!Row) -> (!Row, !Row)
    exg.yield %next#1 : !Row
  }
  exg.return %r : !Row
}

// A transpose cannot share.
// CHECK-LABEL: @transpose
// CHECK-SAME:    {exg.output}) {
exg.graph private @transpose(%x: !Matrix) -> !Matrix {
  %empty = tensor.empty() : !Matrix
  %r = linalg.transpose ins(%x : !Matrix) outs(%empty : !Matrix) permutation = [1, 0]
  exg.return %r : !Matrix
}

// CHECK-LABEL: @first_of_row
// CHECK-SAME:    memref<8xf32, strided<[1], offset: ?>>
exg.graph private @first_of_row(%x: !Row) -> f32 {
  %c0 = arith.constant 0 : index
  %e = tensor.extract %x[%c0] : !Row
  exg.return %e : f32
}

// Slices that differ only in their offsets share a callee.
// CHECK-LABEL: @offset_parameter
// CHECK-COUNT-2: exg.call @first_of_row(
exg.graph @offset_parameter(%x: !Matrix, %i: index) -> (f32, f32) {
  %fixed = tensor.extract_slice %x[3, 0] [1, 8] [1, 1] : !Matrix to !Row
  %any = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : !Matrix to !Row
  %a = exg.call @first_of_row(%fixed) : (!Row) -> f32
  %b = exg.call @first_of_row(%any) : (!Row) -> f32
  exg.return %a, %b : f32, f32
}

// Each set of strides gets a clone.
// CHECK:      exg.graph private @[[COLUMN:last.+]](%arg0: memref<8xf32, strided<[8], offset: ?>>)
// CHECK:      exg.graph private @last(%arg0: memref<8xf32>)
// CHECK:      exg.graph @strided_parameter
// CHECK:        exg.call @last(%arg1)
// CHECK-COUNT-2: exg.call @[[COLUMN]](
exg.graph private @last(%x: !Row) -> f32 {
  %c7 = arith.constant 7 : index
  %e = tensor.extract %x[%c7] : !Row
  exg.return %e : f32
}

exg.graph @strided_parameter(%x: !Matrix, %y: !Row) -> (f32, f32, f32) {
  %left = tensor.extract_slice %x[0, 0] [8, 1] [1, 1] : !Matrix to !Row
  %right = tensor.extract_slice %x[0, 7] [8, 1] [1, 1] : !Matrix to !Row
  %a = exg.call @last(%y) : (!Row) -> f32
  %b = exg.call @last(%left) : (!Row) -> f32
  %c = exg.call @last(%right) : (!Row) -> f32
  exg.return %a, %b, %c : f32, f32, f32
}

exg.graph private @flatten_and_read(%x: tensor<2x4xf32>, %i: index) -> f32 {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x4xf32> into !Row
  %e = tensor.extract %flat[%i] : !Row
  exg.return %e : f32
}

// This callee reshapes its argument, so it cannot take a strided one.
// CHECK-LABEL: @callee_needs_contiguous
// CHECK:         exg.copy {{.*}} "a slice is taken, and 'exg.call' {{.*}}cannot work on strided elements"
exg.graph @callee_needs_contiguous(%x: !Matrix, %i: index) -> f32 {
  %block = tensor.extract_slice %x[0, 0] [2, 4] [1, 1] : !Matrix to tensor<2x4xf32>
  %e = exg.call @flatten_and_read(%block, %i) : (tensor<2x4xf32>, index) -> f32
  exg.return %e : f32
}
