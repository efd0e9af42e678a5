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
exg.graph private @update(%x: !Row, %i: index, %v: f32) -> (!Row, f32) {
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

// A variable becomes a global and is updated where it lies.
// CHECK:      memref.global @state : memref<2xi32> = dense<0>
// CHECK-NEXT: memref.global "private" constant @[[STEP:.+]] : memref<2xi32> = dense<[1, 2]>
// CHECK-NEXT: exg.graph @accumulate
// CHECK-DAG:    %[[STATE:.+]] = memref.get_global @state
// CHECK-DAG:    %[[STEP_BUFFER:.+]] = memref.get_global @[[STEP]]
// CHECK:        exg.kernel ins(%[[STATE]], %[[STEP_BUFFER]] : {{.*}}) outs(%[[STATE]] :
exg.variable @state = dense<0> : tensor<2xi32>
exg.graph @accumulate() {
  %old = exg.read @state : tensor<2xi32>
  %step = arith.constant dense<[1, 2]> : tensor<2xi32>
  %new = arith.addi %old, %step : tensor<2xi32>
  exg.write @state, %new : tensor<2xi32>
  exg.return
}
