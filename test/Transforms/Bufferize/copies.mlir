// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=exg.copy

// A copy says what it is for, and what keeps it from being removed.

!Row = tensor<8xf32>
!Matrix = tensor<8x8xf32>

// CHECK-LABEL: @returned_argument
// CHECK-SAME:    (%[[X:.+]]: memref<8xf32>, %[[OUT:.+]]: memref<8xf32> {exg.output})
// CHECK-NEXT:    exg.copy %[[X]] to %[[OUT]] because "a result is returned, and a result cannot stay in an input"
exg.graph @returned_argument(%x: !Row) -> !Row {
  exg.return %x : !Row
}

// CHECK-LABEL: @updated_constant
// CHECK:         exg.copy {{.*}} "a tensor is updated, and 'tensor.insert' {{.*}} would then overwrite a constant"
exg.graph @updated_constant(%i: index, %v: i32) -> tensor<2xi32> {
  %c = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = tensor.insert %v into %c[%i] : tensor<2xi32>
  exg.return %r : tensor<2xi32>
}

// CHECK-LABEL: @inserted_argument
// CHECK:         exg.copy {{.*}} "a tensor is inserted into another, and both have a fixed place: the source is an input
exg.graph @inserted_argument(%x: !Row, %y: tensor<4xf32>) -> !Row {
  %a = math.exp %x : !Row
  %r = tensor.insert_slice %y into %a[2] [4] [1] : tensor<4xf32> into !Row
  exg.return %r : !Row
}

// CHECK-LABEL: @reshaped_slice
// CHECK:         exg.copy {{.*}} "a slice is taken, and a reshape cannot work on strided elements"
exg.graph @reshaped_slice(%x: !Matrix, %i: index) -> f32 {
  %s = tensor.extract_slice %x[0, 0] [2, 4] [1, 1] : !Matrix to tensor<2x4xf32>
  %flat = tensor.collapse_shape %s [[0, 1]] : tensor<2x4xf32> into !Row
  %e = tensor.extract %flat[%i] : !Row
  exg.return %e : f32
}

// CHECK-LABEL: @returned_twice
// CHECK:         exg.copy {{.*}} "a result is returned, and its buffer holds another result"
exg.graph @returned_twice(%x: !Row) -> (!Row, !Row) {
  %r = math.exp %x : !Row
  exg.return %r, %r : !Row, !Row
}

// CHECK-LABEL: @concatenated_twice
// CHECK:         exg.copy {{.*}} "a tensor is inserted into another, and
exg.graph @concatenated_twice(%x: !Row) -> tensor<16xf32> {
  %a = math.exp %x : !Row
  %r = tensor.concat dim(0) %a, %a : (!Row, !Row) -> tensor<16xf32>
  exg.return %r : tensor<16xf32>
}

// The half that is about to be replaced is left out.
// CHECK-LABEL: @kept_half
// CHECK:         exg.copy {{.*}} "the rest of a tensor is kept through an update, and {{.*}} : memref<4xf32
exg.graph @kept_half(%x: !Row, %y: tensor<4xf32>) -> !Row {
  %a = math.exp %y : tensor<4xf32>
  %r = tensor.insert_slice %a into %x[4] [4] [1] : tensor<4xf32> into !Row
  exg.return %r : !Row
}
