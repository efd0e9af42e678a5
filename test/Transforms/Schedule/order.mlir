// RUN: exg-opt %s --exg-schedule | FileCheck %s

!Large = tensor<1024xf32>

// Left alone, the tensor that lives on is made last.
// CHECK-LABEL: @free
// CHECK:         math.tanh
// CHECK:         math.exp
exg.graph @free(%x: !Large, %y: !Large, %i: index) -> f32 {
  %a = math.exp %x : !Large
  %b = math.tanh %y : !Large
  %q = tensor.extract %b[%i] : !Large
  %whole = arith.fptosi %q : f32 to i32
  %j = arith.index_cast %whole : i32 to index
  %r = tensor.extract %a[%j] : !Large
  exg.return %r : f32
}

// CHECK-LABEL: @ordered
// CHECK:         math.exp
// CHECK:         math.tanh
exg.graph @ordered(%x: !Large, %y: !Large, %i: index) -> f32 {
  %a = math.exp %x : !Large
  %later = exg.after %y, [%a : !Large] : !Large
  %b = math.tanh %later : !Large
  %q = tensor.extract %b[%i] : !Large
  %whole = arith.fptosi %q : f32 to i32
  %j = arith.index_cast %whole : i32 to index
  %r = tensor.extract %a[%j] : !Large
  exg.return %r : f32
}

// CHECK-LABEL: @untied
// CHECK:         math.exp
// CHECK-NEXT:    math.sin
exg.graph @untied(%x: !Large, %y: !Large, %z: !Large)
    -> (!Large, !Large, !Large) {
  %a = math.exp %x : !Large
  %other = math.sin %z : !Large
  %later = exg.after %y, [%a : !Large] : !Large
  %b = math.tanh %later : !Large
  exg.return %a, %other, %b : !Large, !Large, !Large
}

// Nothing runs between the producer and the reader.
// CHECK-LABEL: @tied
// CHECK:         math.exp
// CHECK-NEXT:    exg.after
// CHECK-NEXT:    math.tanh
exg.graph @tied(%x: !Large, %y: !Large, %z: !Large)
    -> (!Large, !Large, !Large) {
  %a = math.exp %x : !Large
  %other = math.sin %z : !Large
  %later = exg.after %y, [%a : !Large] tied : !Large
  %b = math.tanh %later : !Large
  exg.return %a, %other, %b : !Large, !Large, !Large
}
