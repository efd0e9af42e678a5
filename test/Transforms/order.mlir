// The order that exg.after asks for holds after every phase.

// DEFINE: %{fuse} = exg-opt %s --exg-expand-sequences --exg-inline --exg-simplify --exg-fuse
// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s --check-prefixes=CHECK,KEPT
// RUN: %{fuse} | FileCheck %s --check-prefixes=CHECK,KEPT,INLINED
// RUN: %{fuse} --exg-schedule | FileCheck %s --check-prefixes=CHECK,KEPT,INLINED
// RUN: %{fuse} --exg-schedule --exg-bufferize \
// RUN:   | FileCheck %s --check-prefixes=CHECK,BUFFERS --implicit-check-not=exg.token

!Large = tensor<1024xf32>

exg.variable @state = dense<0.0> : tensor<4xf32>

// Without the order, the two ops would share a kernel.
// CHECK-LABEL: @not_fused
// CHECK:         math.exp
// KEPT:          exg.after %arg1, [%
// BUFFERS:       exg.after %arg1, [%{{.+}} : memref<1024xf32>]
// INLINED:       exg.kernel
// CHECK:         math.tanh
exg.graph @not_fused(%x: !Large, %y: !Large) -> !Large {
  %a = exg.elementwise exp %x : !Large -> !Large
  %later = exg.after %y, [%a : !Large] : !Large
  %b = exg.elementwise tanh %later : !Large -> !Large
  %r = exg.elementwise add %a, %b : !Large, !Large -> !Large
  exg.return %r : !Large
}

// All steps of the one sequence precede all steps of the other, although the
// peak would be lower the other way round.
// CHECK-LABEL: @whole_sequences
// CHECK:         arith.maximumf
// CHECK:         math.exp
// CHECK:         arith.mulf
// KEPT:          exg.after %arg1, [%
// BUFFERS:       exg.after %arg1, [%{{.+}} : memref<1024xf32>]
// CHECK:         math.rsqrt
exg.graph @whole_sequences(%x: !Large, %y: !Large) -> (tensor<f32>, !Large) {
  %a = exg.softmax %x axis 0 : !Large -> !Large
  %later = exg.after %y, [%a : !Large] : !Large
  %b = exg.rms_norm %later axis 0 : (!Large) -> !Large
  %total = exg.reduce sum %b axes [0] : !Large -> tensor<f32>
  exg.return %total, %a : tensor<f32>, !Large
}

// The callee gets the dependence as an argument, which it never reads.
// CHECK-LABEL: @through_call
// CHECK:         math.exp
// INLINED:       exg.after %arg1, [%
// INLINED:       math.tanh
// BUFFERS:       exg.after %arg1, [%{{.+}} : memref<1024xf32>]
// BUFFERS:       math.tanh
exg.graph @through_call(%x: !Large, %y: !Large) -> (!Large, !Large) {
  %a = exg.elementwise exp %x : !Large -> !Large
  %b = exg.call @wait(%y, %a) : (!Large, !Large) -> !Large
  exg.return %a, %b : !Large, !Large
}
exg.graph private @wait(%x: !Large, %first: !Large) -> !Large {
  %later = exg.after %x, [%first : !Large] : !Large
  %r = exg.elementwise tanh %later : !Large -> !Large
  exg.return %r : !Large
}

// CHECK-LABEL: @token
// CHECK:         math.exp
// KEPT:          %[[DONE:.+]] = exg.write @state
// KEPT:          exg.after %arg0, [%[[DONE]] : !exg.token]
// BUFFERS:       %[[DONE:.+]] = exg.after %true, [%{{.+}} : memref<4xf32>]
// BUFFERS:       exg.after %arg0, [%[[DONE]] : i1]
// CHECK:         math.tanh
exg.graph @token(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = exg.elementwise exp %x : tensor<4xf32> -> tensor<4xf32>
  %done = exg.write @state, %a : tensor<4xf32> -> !exg.token
  %later = exg.after %x, [%done : !exg.token] : tensor<4xf32>
  %r = exg.elementwise tanh %later : tensor<4xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}
