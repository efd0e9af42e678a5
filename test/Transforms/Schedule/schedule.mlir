// RUN: exg-opt %s --exg-schedule | FileCheck %s

!Large = tensor<1024xf32>

// Each large tensor is consumed before the next is made.
// CHECK-LABEL: @consume_first
// CHECK-NEXT:    %[[A:.+]] = math.
// CHECK-NEXT:    tensor.extract %[[A]]
// CHECK-NEXT:    %[[B:.+]] = math.
// CHECK-NEXT:    tensor.extract %[[B]]
exg.graph @consume_first(%x: !Large, %i: index) -> (f32, f32) {
  %a = math.exp %x : !Large
  %b = math.tanh %x : !Large
  %p = tensor.extract %a[%i] : !Large
  %q = tensor.extract %b[%i] : !Large
  exg.return %p, %q : f32, f32
}

// CHECK-LABEL: @inside_loop
// CHECK-NEXT:    exg.for
// CHECK-NEXT:      %[[A:.+]] = math.
// CHECK-NEXT:      tensor.extract %[[A]]
exg.graph @inside_loop(%x: !Large, %n: index, %v: f32) -> f32 {
  %r = exg.for %i = %n to %n step %n carry (%last = %v) : f32 {
    %a = math.exp %x : !Large
    %b = math.tanh %x : !Large
    %p = tensor.extract %a[%i] : !Large
    %q = tensor.extract %b[%i] : !Large
    %sum = arith.addf %p, %q : f32
    exg.yield %sum : f32
  }
  exg.return %r : f32
}

// No order has a lower peak, so nothing moves.
// CHECK-LABEL: @no_gain
// CHECK-NEXT:    math.exp
// CHECK-NEXT:    math.tanh
// CHECK-NEXT:    arith.addf
exg.graph @no_gain(%x: !Large) -> !Large {
  %a = math.exp %x : !Large
  %b = math.tanh %x : !Large
  %c = arith.addf %b, %a : !Large
  exg.return %c : !Large
}

exg.variable @first = dense<0.0> : !Large
exg.variable @second = dense<0.0> : !Large

// The producers move; the writes keep their order.
// CHECK-LABEL: @effects
// CHECK-NEXT:    math.tanh
// CHECK-NEXT:    exg.write @first
// CHECK-NEXT:    math.exp
// CHECK-NEXT:    exg.write @second
exg.graph @effects(%x: !Large, %y: !Large) {
  %a = math.exp %x : !Large
  %b = math.tanh %y : !Large
  exg.write @first, %b : !Large
  exg.write @second, %a : !Large
  exg.return
}

// Delaying the exponential would lower the peak, but force the insertion to copy.
// CHECK-LABEL: @read_before_update
// CHECK:         math.exp
// CHECK:         tensor.insert
exg.graph @read_before_update(%x: !Large, %i: index, %v: f32) -> (!Large, f32) {
  %a = math.exp %x : !Large
  %b = tensor.insert %v into %x[%i] : !Large
  %c = math.tanh %b : !Large
  %p = tensor.extract %c[%i] : !Large
  exg.return %a, %p : !Large, f32
}
