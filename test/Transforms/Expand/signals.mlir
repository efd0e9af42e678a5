// One level of each sequence, and then all of them.

// RUN: exg-opt %s --exg-expand-sequences=only=exg.cumulative,exg.fft,exg.resize | FileCheck %s
// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s --check-prefix=ALL

// ALL-NOT: = exg.{{[^f]|fft}}

// The scan runs along the first dimension, and gives each new total.
// CHECK-LABEL: @cumulative(
// CHECK:         exg.transpose %arg0 [1, 0]
// CHECK:         exg.scan
// CHECK:           %[[AFTER:.+]] = exg.elementwise add
// CHECK-NEXT:      exg.yield %[[AFTER]], %[[AFTER]]
// CHECK:         exg.transpose
exg.graph @cumulative(%x: tensor<2x9xf32>) -> tensor<2x9xf32> {
  %r = exg.cumulative sum %x axis 1 : tensor<2x9xf32> -> tensor<2x9xf32>
  exg.return %r : tensor<2x9xf32>
}

// CHECK-LABEL: @exclusive_reverse(
// CHECK:         exg.scan {{.*}}reverse
// CHECK:           %[[AFTER:.+]] = exg.elementwise mul %[[BEFORE:[^,]+]],
// CHECK-NEXT:      exg.yield %[[AFTER]], %[[BEFORE]]
exg.graph @exclusive_reverse(%x: tensor<9xi32>) -> tensor<9xi32> {
  %r = exg.cumulative product %x axis 0 exclusive reverse : tensor<9xi32> -> tensor<9xi32>
  exg.return %r : tensor<9xi32>
}

// CHECK-LABEL: @narrow_sum(
// CHECK:         exg.cast %{{.+}} : tensor<4096xf16> -> tensor<4096xf32>
// CHECK-NOT:     f64
// CHECK:         exg.cast %{{.+}} : tensor<4096xf32> -> tensor<4096xf16>
exg.graph @narrow_sum(%x: tensor<4096xf16>) -> tensor<4096xf16> {
  %r = exg.cumulative sum %x axis 0 : tensor<4096xf16> -> tensor<4096xf16>
  exg.return %r : tensor<4096xf16>
}

// Only the total is wide.
// CHECK-LABEL: @long_sum(
// CHECK-NOT:     4097xf64
// CHECK:         exg.elementwise add {{.*}} -> tensor<f64>
// CHECK-NOT:     4097xf64
exg.graph @long_sum(%x: tensor<4097xf32>) -> tensor<4097xf32> {
  %r = exg.cumulative sum %x axis 0 : tensor<4097xf32> -> tensor<4097xf32>
  exg.return %r : tensor<4097xf32>
}

!Short = tensor<8xf32>
!Long = tensor<1024xf32>
!Prime = tensor<1031xf32>

// A short transform is one product with a constant matrix.
// CHECK-LABEL: @short_fft(
// CHECK:         linalg.generic {{.*}}, tensor<2x2x8x8xf32>) outs
// CHECK-NOT:     linalg.generic
exg.graph @short_fft(%a: !Short, %b: !Short) -> (!Short, !Short) {
  %re, %im = exg.fft %a, %b axis 0 : !Short, !Short -> !Short, !Short
  exg.return %re, %im : !Short, !Short
}

// The inverse exchanges the parts.
// CHECK-LABEL: @inverse_fft(
// CHECK-DAG:     %[[REAL:.+]] = exg.reshape %arg0
// CHECK-DAG:     %[[IMAGINARY:.+]] = exg.reshape %arg1
// CHECK:         exg.concat %[[IMAGINARY]], %[[REAL]]
exg.graph @inverse_fft(%a: !Short, %b: !Short) -> (!Short, !Short) {
  %re, %im = exg.fft %a, %b axis 0 inverse : !Short, !Short -> !Short, !Short
  exg.return %re, %im : !Short, !Short
}

// A long one is split, so no matrix has its length.
// CHECK-LABEL: @long_fft(
// CHECK-NOT:     1024x1024
// CHECK:         linalg.generic {{.*}}, tensor<2x2x1024xf32>) outs
// CHECK-NOT:     1024x1024
// CHECK:         exg.transpose
exg.graph @long_fft(%a: !Long, %b: !Long) -> (!Long, !Long) {
  %re, %im = exg.fft %a, %b axis 0 : !Long, !Long -> !Long, !Long
  exg.return %re, %im : !Long, !Long
}

// A long prime length is padded to a power of two that holds its convolution.
// CHECK-LABEL: @prime_fft(
// CHECK-NOT:     1031x1031
// CHECK:         exg.pad {{.*}} -> tensor<2x1x4096x1xf32>
// CHECK-NOT:     1031x1031
exg.graph @prime_fft(%a: !Prime, %b: !Prime) -> (!Prime, !Prime) {
  %re, %im = exg.fft %a, %b axis 0 : !Prime, !Prime -> !Prime, !Prime
  exg.return %re, %im : !Prime, !Prime
}

// CHECK-LABEL: @nearest(
// CHECK:         %[[SOURCES:.+]] = arith.constant dense<[0, 2, 3]>
// CHECK:         exg.gather %arg0[%[[SOURCES]]] axis 0
exg.graph @nearest(%x: tensor<4xi8>) -> tensor<3xi8> {
  %r = exg.resize nearest %x axis 0 at [-3.0, 1.5, 9.0] : tensor<4xi8> -> tensor<3xi8>
  exg.return %r : tensor<3xi8>
}

// CHECK-LABEL: @nearest_repeats(
// CHECK-NOT:     exg.gather
// CHECK:         exg.broadcast {{.*}} -> tensor<2x2xf32>
exg.graph @nearest_repeats(%x: tensor<2xf32>) -> tensor<4xf32> {
  %r = exg.resize nearest %x axis 0 at [-0.25, 0.25, 0.75, 1.25] : tensor<2xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// Two taps are two terms.
// CHECK-LABEL:   @linear(
// CHECK-COUNT-2:   exg.gather %arg0
// CHECK-NOT:       exg.{{gather|reduce|elementwise select}}
// CHECK:           exg.elementwise add
exg.graph @linear(%x: tensor<4xf32>) -> tensor<2xf32> {
  %r = exg.resize linear %x axis 0 at [0.25, 2.5] : tensor<4xf32> -> tensor<2xf32>
  exg.return %r : tensor<2xf32>
}

// A weight of zero must not let a NaN through.
// CHECK-LABEL: @zero_weight(
// CHECK:         exg.elementwise select
exg.graph @zero_weight(%x: tensor<4xf32>) -> tensor<2xf32> {
  %r = exg.resize linear %x axis 0 at [1.0, 2.5] : tensor<4xf32> -> tensor<2xf32>
  exg.return %r : tensor<2xf32>
}

// Many taps are a reduction.
// CHECK-LABEL: @stretched(
// CHECK:         exg.gather %arg0{{.*}} -> tensor<16x2xf32>
// CHECK-NOT:     exg.gather
// CHECK:         exg.reduce sum %{{.+}} axes [0]
exg.graph @stretched(%x: tensor<8xf32>) -> tensor<2xf32> {
  %r = exg.resize cubic %x axis 0 at [1.5, 5.5] {stretch = 4.0} : tensor<8xf32> -> tensor<2xf32>
  exg.return %r : tensor<2xf32>
}
