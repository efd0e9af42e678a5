// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=exg.copy

// The result of a branch may refer to a buffer that an arm only passes on.

!Row = tensor<8xf32>

// CHECK-LABEL: @two_inputs
// CHECK-NEXT:    %[[PICKED:.+]] = exg.if %arg0 -> memref<8xf32> {
// CHECK-NEXT:      exg.yield %arg1
// CHECK-NEXT:    } else {
// CHECK-NEXT:      exg.yield %arg2
// CHECK:         exg.kernel ins(%[[PICKED]] :
exg.graph @two_inputs(%flag: i1, %x: !Row, %y: !Row) -> !Row {
  %picked = exg.if %flag -> !Row {
    exg.yield %x : !Row
  } else {
    exg.yield %y : !Row
  }
  %r = math.exp %picked : !Row
  exg.return %r : !Row
}

// CHECK-LABEL: @computed_or_input
// CHECK:         exg.if %arg0 -> memref<8xf32> {
// CHECK:         } else {
// CHECK-NEXT:      exg.yield %arg1
exg.graph @computed_or_input(%flag: i1, %x: !Row) -> !Row {
  %picked = exg.if %flag -> !Row {
    %a = math.tanh %x : !Row
    exg.yield %a : !Row
  } else {
    exg.yield %x : !Row
  }
  %r = math.exp %picked : !Row
  exg.return %r : !Row
}

// CHECK-LABEL: @two_slices
// CHECK:         exg.if %arg0 -> memref<8xf32, strided<[1], offset: ?>> {
exg.graph @two_slices(%flag: i1, %x: tensor<16xf32>) -> !Row {
  %picked = exg.if %flag -> !Row {
    %head = tensor.extract_slice %x[0] [8] [1] : tensor<16xf32> to !Row
    exg.yield %head : !Row
  } else {
    %tail = tensor.extract_slice %x[8] [8] [1] : tensor<16xf32> to !Row
    exg.yield %tail : !Row
  }
  %r = math.exp %picked : !Row
  exg.return %r : !Row
}

// An output cannot refer to an input. Only the arm that computes nothing copies.
// CHECK-LABEL: @returned
// CHECK:         } else {
// CHECK-NEXT:      exg.copy %arg1 to %arg2 because "a branch gives its result, and
exg.graph @returned(%flag: i1, %x: !Row) -> !Row {
  %r = exg.if %flag -> !Row {
    %a = math.exp %x : !Row
    exg.yield %a : !Row
  } else {
    exg.yield %x : !Row
  }
  exg.return %r : !Row
}

// Nor can a result that is updated.
// CHECK-LABEL: @updated
// CHECK:         } else {
// CHECK-NEXT:      exg.copy %arg1 to
exg.graph @updated(%flag: i1, %x: !Row, %i: index, %j: index, %v: f32) -> f32 {
  %picked = exg.if %flag -> !Row {
    %a = math.exp %x : !Row
    exg.yield %a : !Row
  } else {
    exg.yield %x : !Row
  }
  %new = tensor.insert %v into %picked[%i] : !Row
  %e = tensor.extract %new[%j] : !Row
  exg.return %e : f32
}

// Only one arm runs, so each may update the same buffer.
// CHECK-LABEL: @both_arms_update
// CHECK:         exg.if %arg0 {
// CHECK-NEXT:      memref.store %{{.+}}, %[[OUT:.+]][%arg2]
// CHECK:         } else {
// CHECK-NEXT:      memref.store %{{.+}}, %[[OUT]][%arg3]
exg.graph @both_arms_update(%flag: i1, %x: !Row, %i: index, %j: index, %v: f32) -> !Row {
  %a = math.exp %x : !Row
  %r = exg.if %flag -> !Row {
    %b = tensor.insert %v into %a[%i] : !Row
    exg.yield %b : !Row
  } else {
    %b = tensor.insert %v into %a[%j] : !Row
    exg.yield %b : !Row
  }
  exg.return %r : !Row
}
