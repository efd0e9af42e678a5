// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=exg.copy --implicit-check-not=memref.alloc

// None of these programs needs a copy, nor any allocation that is not checked.

!Row = tensor<8xf32>
!Matrix = tensor<8x8xf32>

// A result becomes an output, which its producer writes.
// CHECK-LABEL: @result
// CHECK-SAME:    (%[[X:.+]]: memref<8xf32>, %[[OUT:.+]]: memref<8xf32> {exg.output}) {
// CHECK-NEXT:    exg.kernel ins(%[[X]] : memref<8xf32>) outs(%[[OUT]] : memref<8xf32>)
exg.graph @result(%x: !Row) -> !Row {
  %r = math.exp %x : !Row
  exg.return %r : !Row
}

// A read ahead of the update is no obstacle. The scalar stays a result.
// CHECK-LABEL: @update
// CHECK-SAME:    %[[OUT:[^:]+]]: memref<8xf32> {exg.output}) -> f32
// CHECK:         exg.kernel {{.*}} outs(%[[OUT]] :
// CHECK:         memref.load %[[OUT]]
// CHECK-NEXT:    memref.store %{{.+}}, %[[OUT]]
exg.graph @update(%x: !Row, %i: index, %v: f32) -> (!Row, f32) {
  %a = math.exp %x : !Row
  %old = tensor.extract %a[%i] : !Row
  %b = tensor.insert %v into %a[%i] : !Row
  exg.return %b, %old : !Row, f32
}

// Producers write straight into a concatenation.
// CHECK-LABEL: @concat
// CHECK:         %[[HEAD:.+]] = memref.subview %[[OUT:.+]][0] [8]
// CHECK:         exg.kernel {{.*}} outs(%[[HEAD]] :
// CHECK:         %[[TAIL:.+]] = memref.subview %[[OUT]][8] [8]
// CHECK:         exg.kernel {{.*}} outs(%[[TAIL]] :
exg.graph @concat(%x: !Row) -> tensor<16xf32> {
  %a = math.exp %x : !Row
  %b = math.tanh %x : !Row
  %r = tensor.concat dim(0) %a, %b : (!Row, !Row) -> tensor<16xf32>
  exg.return %r : tensor<16xf32>
}

// So they do into a concatenation of concatenations, along any dimension.
// CHECK-LABEL: @nested_concat
// CHECK-COUNT-3: exg.kernel {{.*}} outs(%{{.+}} : memref<{{.*}}, strided<[16, 1]
exg.graph @nested_concat(%x: !Matrix, %y: tensor<8x16xf32>) -> tensor<16x16xf32> {
  %a = math.exp %x : !Matrix
  %b = math.tanh %x : !Matrix
  %top = tensor.concat dim(1) %a, %b : (!Matrix, !Matrix) -> tensor<8x16xf32>
  %bottom = math.exp %y : tensor<8x16xf32>
  %r = tensor.concat dim(0) %top, %bottom : (tensor<8x16xf32>, tensor<8x16xf32>) -> tensor<16x16xf32>
  exg.return %r : tensor<16x16xf32>
}

// The place of a slice is made before its producer runs.
// CHECK-LABEL: @inserted_slice
// CHECK:         %[[ROW:.+]] = arith.addi
// CHECK:         %[[PLACE:.+]] = memref.subview %{{.+}}[%[[ROW]], 0]
// CHECK-NEXT:    exg.kernel {{.*}} outs(%[[PLACE]] :
exg.graph @inserted_slice(%x: !Matrix, %y: !Row, %i: index) -> !Matrix {
  %all = math.exp %x : !Matrix
  %row = math.tanh %y : !Row
  %j = arith.addi %i, %i : index
  %r = tensor.insert_slice %row into %all[%j, 0] [1, 8] [1, 1] : !Row into !Matrix
  exg.return %r : !Matrix
}

// The producer of a padded tensor writes the middle of the result.
// CHECK-LABEL: @pad
// CHECK:         %[[MIDDLE:.+]] = memref.subview %arg1[1] [8]
// CHECK-NEXT:    exg.kernel ins(%arg0 : memref<8xf32>) outs(%[[MIDDLE]] :
exg.graph @pad(%x: !Row) -> tensor<10xf32> {
  %a = math.exp %x : !Row
  %r = exg.pad %a low [1] high [1] : !Row -> tensor<10xf32>
  exg.return %r : tensor<10xf32>
}

// A reshaped result is written through the opposite reshape.
// CHECK-LABEL: @reshaped_result
// CHECK:         %[[VIEW:.+]] = memref.expand_shape
// CHECK:         exg.kernel {{.*}} outs(%[[VIEW]] :
exg.graph @reshaped_result(%x: !Matrix) -> tensor<64xf32> {
  %a = math.exp %x : !Matrix
  %r = tensor.collapse_shape %a [[0, 1]] : !Matrix into tensor<64xf32>
  exg.return %r : tensor<64xf32>
}

// The carry keeps one buffer, and leaves the loop's signature.
// CHECK-LABEL: @carry
// CHECK-SAME:    %[[OUT:[^:]+]]: memref<8xf32> {exg.output})
// CHECK:         exg.kernel {{.*}} outs(%[[OUT]] :
// CHECK:         exg.for %{{.+}} = %{{.+}} to %{{.+}} step %{{[^ ]+}} {
// CHECK-NEXT:      exg.kernel ins(%[[OUT]] : memref<8xf32>) outs(%[[OUT]] :
exg.graph @carry(%n: index, %x: !Row) -> !Row {
  %start = math.exp %x : !Row
  %r = exg.for %i = %n to %n step %n carry (%a = %start) : !Row {
    %next = math.tanh %a : !Row
    exg.yield %next : !Row
  }
  exg.return %r : !Row
}

// Both arms write the buffer of the result, one of them through a call.
// CHECK-LABEL: @branch
// CHECK-SAME:    %[[OUT:[^:]+]]: memref<8xf32> {exg.output})
// CHECK-NEXT:    exg.if %{{[^ ]+}} {
// CHECK-NEXT:      exg.call @result(%{{.+}}, %[[OUT]]) : (memref<8xf32>, memref<8xf32>) -> ()
// CHECK:         } else {
// CHECK-NEXT:      exg.kernel {{.*}} outs(%[[OUT]] :
exg.graph @branch(%flag: i1, %x: !Row) -> !Row {
  %r = exg.if %flag -> !Row {
    %a = exg.call @result(%x) : (!Row) -> !Row
    exg.yield %a : !Row
  } else {
    %b = math.tanh %x : !Row
    exg.yield %b : !Row
  }
  exg.return %r : !Row
}

// A kernel overwrites an input that dies with it.
// CHECK-LABEL: @dying_input
// CHECK-NEXT:    %[[A:.+]] = memref.alloc
// CHECK-NEXT:    exg.call @result(%{{.+}}, %[[A]])
// CHECK-NEXT:    exg.kernel ins(%[[A]] : memref<8xf32>) outs(%[[A]] :
exg.graph @dying_input(%x: !Row, %i: index) -> f32 {
  %a = exg.call @result(%x) : (!Row) -> !Row
  %b = math.tanh %a : !Row
  %e = tensor.extract %b[%i] : !Row
  exg.return %e : f32
}

// It does not if the input lives on.
// CHECK-LABEL: @living_input
// CHECK-NEXT:    %[[A:.+]] = memref.alloc
// CHECK:         %[[B:.+]] = memref.alloc
// CHECK-NEXT:    exg.kernel ins(%[[A]] : memref<8xf32>) outs(%[[B]] :
exg.graph @living_input(%x: !Row, %i: index) -> (f32, f32) {
  %a = exg.call @result(%x) : (!Row) -> !Row
  %b = math.tanh %a : !Row
  %e = tensor.extract %b[%i] : !Row
  %f = tensor.extract %a[%i] : !Row
  exg.return %e, %f : f32, f32
}
