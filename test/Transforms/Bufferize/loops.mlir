// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=exg.copy

// Loops pass buffers on instead of contents.

!Row = tensor<8xf32>
!Inner = tensor<6xf32>
!Matrix = tensor<8x8xf32>

exg.variable @state = dense<0.0> : !Matrix

// CHECK-LABEL: @swap
// CHECK:         exg.for {{.*}} carry (%[[A:[^ ]+]] = %{{.+}}, %[[B:[^ ]+]] = %{{.+}}) : memref<8xf32>, memref<8xf32>
// CHECK:           exg.yield %[[B]], %[[A]]
exg.graph @swap(%n: index, %x: !Row) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %p = math.exp %x : !Row
  %q = math.tanh %x : !Row
  %r:2 = exg.for %i = %c0 to %n step %c1 carry (%a = %p, %b = %q) : !Row, !Row {
    %difference = arith.subf %a, %b : !Row
    exg.yield %b, %difference : !Row, !Row
  }
  %sum = arith.addf %r#0, %r#1 : !Row
  exg.return %sum : !Row
}

// A transpose cannot overwrite what it reads, so two buffers take turns. The
// result is copied only if it ends in the wrong one.
// CHECK-LABEL: @ping_pong
// CHECK-SAME:    %[[OUT:[^:]+]]: memref<8x8xf32> {exg.output})
// CHECK:         exg.for {{.*}} carry (%[[A:[^ ]+]] = %{{.+}}, %[[B:[^ ]+]] = %{{.+}}) :
// CHECK-NEXT:      exg.kernel
// CHECK:           exg.yield %[[B]], %[[A]]
// CHECK:         arith.cmpi ne
// CHECK-NEXT:    if
// CHECK-NEXT:      exg.copy %{{.+}} to %[[OUT]]
exg.graph @ping_pong(%n: index, %x: !Matrix) -> !Matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = math.exp %x : !Matrix
  %r = exg.for %i = %c0 to %n step %c1 carry (%a = %start) : !Matrix {
    %t = linalg.transpose ins(%a : !Matrix) outs(%a : !Matrix) permutation = [1, 0]
    exg.yield %t : !Matrix
  }
  exg.return %r : !Matrix
}

// A last kernel writes the output from whichever buffer holds the carry.
// CHECK-LABEL: @kernel_after_ping_pong
// CHECK:         %[[RESULT:.+]]:2 = exg.for
// CHECK:         exg.kernel ins(%[[RESULT]]#{{.}} : memref<8x8xf32>) outs(%arg2 :
exg.graph @kernel_after_ping_pong(%n: index, %x: !Matrix) -> !Matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = math.exp %x : !Matrix
  %r = exg.for %i = %c0 to %n step %c1 carry (%a = %start) : !Matrix {
    %t = linalg.transpose ins(%a : !Matrix) outs(%a : !Matrix) permutation = [1, 0]
    exg.yield %t : !Matrix
  }
  %result = math.tanh %r : !Matrix
  exg.return %result : !Matrix
}

// CHECK-LABEL: @ping_pong_in_variable
// CHECK:         %[[STATE:.+]] = memref.get_global @state
// CHECK:         exg.for
// CHECK:         arith.cmpi ne
// CHECK-NEXT:    if
// CHECK-NEXT:      exg.copy %{{.+}} to %[[STATE]]
exg.graph @ping_pong_in_variable(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = exg.read @state : !Matrix
  %r = exg.for %i = %c0 to %n step %c1 carry (%a = %start) : !Matrix {
    %t = linalg.transpose ins(%a : !Matrix) outs(%a : !Matrix) permutation = [1, 0]
    exg.yield %t : !Matrix
  }
  exg.write @state, %r : !Matrix
  exg.return
}

// The two ends never change, so the second buffer gets them before the loop.
// CHECK-LABEL: @stencil
// CHECK-COUNT-2: exg.copy {{.*}} : memref<1xf32
// CHECK:         exg.for
exg.graph @stencil(%n: index, %x: !Row) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = math.exp %x : !Row
  %r = exg.for %i = %c0 to %n step %c1 carry (%u = %start) : !Row {
    %left = tensor.extract_slice %u[0] [6] [1] : !Row to !Inner
    %right = tensor.extract_slice %u[2] [6] [1] : !Row to !Inner
    %inner = arith.addf %left, %right : !Inner
    %next = tensor.insert_slice %inner into %u[1] [6] [1] : !Inner into !Row
    exg.yield %next : !Row
  }
  %e = tensor.extract %r[%n] : !Row
  exg.return %e : f32
}

// An end may change, so both are copied on each trip.
// CHECK-LABEL: @stencil_with_moving_border
// CHECK:         exg.for
// CHECK-COUNT-2:   exg.copy {{.*}} : memref<1xf32
exg.graph @stencil_with_moving_border(%n: index, %x: !Row, %v: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = math.exp %x : !Row
  %r = exg.for %i = %c0 to %n step %c1 carry (%u = %start) : !Row {
    %left = tensor.extract_slice %u[0] [6] [1] : !Row to !Inner
    %right = tensor.extract_slice %u[2] [6] [1] : !Row to !Inner
    %inner = arith.addf %left, %right : !Inner
    %smooth = tensor.insert_slice %inner into %u[1] [6] [1] : !Inner into !Row
    %next = tensor.insert %v into %smooth[%i] : !Row
    exg.yield %next : !Row
  }
  %e = tensor.extract %r[%n] : !Row
  exg.return %e : f32
}

// Both regions of a while update one buffer.
// CHECK-LABEL: @while
// CHECK-SAME:    %[[OUT:[^:]+]]: memref<8xf32> {exg.output})
// CHECK:         exg.while () {
// CHECK-NEXT:      exg.kernel ins(%[[OUT]] : memref<8xf32>) outs(%[[OUT]] :
// CHECK:         } do () {
// CHECK-NEXT:      memref.store %{{.+}}, %[[OUT]]
exg.graph @while(%x: !Row, %limit: f32) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = math.exp %x : !Row
  %r = exg.while (%a = %start) : !Row {
    %b = math.tanh %a : !Row
    %first = tensor.extract %b[%c0] : !Row
    %more = arith.cmpf olt, %first, %limit : f32
    exg.condition(%more) %b : !Row
  } do (%a) {
    %next = tensor.insert %limit into %a[%c1] : !Row
    exg.yield %next : !Row
  }
  exg.return %r : !Row
}

// The trip that finds the end leaves the carry as it is.
// CHECK-LABEL: @early_exit
// CHECK-SAME:    %[[OUT:[^:]+]]: memref<8xf32> {exg.output})
// CHECK:         exg.while (%{{.+}} = %true) : i1 {
// CHECK:           exg.if %{{[^ ]+}} {
// CHECK-NEXT:        exg.kernel ins(%[[OUT]] : memref<8xf32>) outs(%[[OUT]] :
exg.graph @early_exit(%x: !Row, %limit: f32) -> !Row {
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %start = math.exp %x : !Row
  %r:2 = exg.while (%a = %start, %more = %true) : !Row, i1 {
    exg.condition(%more) %a, %more : !Row, i1
  } do (%a, %more) {
    %first = tensor.extract %a[%c0] : !Row
    %small = arith.cmpf olt, %first, %limit : f32
    %next = exg.if %small -> !Row {
      %b = math.tanh %a : !Row
      exg.yield %b : !Row
    } else {
      exg.yield %a : !Row
    }
    exg.yield %next, %small : !Row, i1
  }
  exg.return %r#0 : !Row
}

// The next trip needs the captured tensor unchanged.
// CHECK-LABEL: @updated_capture
// CHECK:         exg.for
// CHECK:           exg.copy {{.*}} "a tensor is updated, and 'tensor.insert' {{.*}} would overwrite what
exg.graph @updated_capture(%x: !Row, %n: index, %v: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = math.exp %x : !Row
  %r = exg.for %i = %c0 to %n step %c1 carry (%last = %v) : f32 {
    %b = tensor.insert %last into %a[%i] : !Row
    %e = tensor.extract %b[%n] : !Row
    exg.yield %e : f32
  }
  exg.return %r : f32
}

// CHECK-LABEL: @init_is_captured
// CHECK:         exg.copy {{.*}} "a loop carry is initialized, and
// CHECK:         exg.for
exg.graph @init_is_captured(%x: !Row, %n: index) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = math.exp %x : !Row
  %r = exg.for %i = %c0 to %n step %c1 carry (%a = %start) : !Row {
    %next = arith.addf %a, %start : !Row
    exg.yield %next : !Row
  }
  exg.return %r : !Row
}

// A row is computed where it is wanted, from its first step on.
// CHECK-LABEL: @scratch_in_the_row
// CHECK:         %[[ROW:.+]] = memref.subview %arg1
// CHECK:         exg.kernel {{.*}} outs(%[[ROW]] :
// CHECK:         exg.kernel ins(%[[ROW]] :
// CHECK:         exg.kernel ins(%[[ROW]], {{.*}} outs(%[[ROW]] :
exg.graph @scratch_in_the_row(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %y = exg.scan (%x : tensor<4x8xf32>) -> tensor<4x8xf32> {
  ^bb0(%row: tensor<8xf32>):
    %s = exg.softmax %row axis 0 : tensor<8xf32> -> tensor<8xf32>
    exg.yield %s : tensor<8xf32>
  }
  exg.return %y : tensor<4x8xf32>
}
