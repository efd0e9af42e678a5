// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @cumulative(
// CHECK-NEXT:    exg.cumulative sum %arg0 axis 1 :
exg.graph @cumulative(%x: tensor<2x9xf32>) {
  %r = exg.cumulative sum %x axis 1 : tensor<2x9xf32> -> tensor<2x9xf32>
  exg.return
}

// CHECK-LABEL: @cumulative_flags(
// CHECK-NEXT:    exg.cumulative max %arg0 axis 0 exclusive reverse :
exg.graph @cumulative_flags(%x: tensor<9xi32>) {
  %r = exg.cumulative max %x axis 0 reverse exclusive
      : tensor<9xi32> -> tensor<9xi32>
  exg.return
}

// CHECK-LABEL: @fft(
// CHECK-NEXT:    exg.fft %arg0, %arg1 axis 1 :
exg.graph @fft(%a: tensor<2x9xf32>, %b: tensor<2x9xf32>) {
  %re, %im = exg.fft %a, %b axis 1
      : tensor<2x9xf32>, tensor<2x9xf32> -> tensor<2x9xf32>, tensor<2x9xf32>
  exg.return
}

// CHECK-LABEL: @fft_inverse(
// CHECK-NEXT:    exg.fft %arg0, %arg0 axis 0 inverse :
exg.graph @fft_inverse(%a: tensor<7xf16>) {
  %re, %im = exg.fft %a, %a axis 0 inverse
      : tensor<7xf16>, tensor<7xf16> -> tensor<7xf16>, tensor<7xf16>
  exg.return
}

// CHECK-LABEL: @resize(
// CHECK-NEXT:    exg.resize linear %arg0 axis 1 at [-2.500000e-01, 2.500000e-01] :
exg.graph @resize(%x: tensor<2x9xf32>) {
  %r = exg.resize linear %x axis 1 at [-0.25, 0.25]
      : tensor<2x9xf32> -> tensor<2x2xf32>
  exg.return
}

// CHECK-LABEL: @resize_attributes(
// CHECK-NEXT:    exg.resize cubic %arg0 axis 1 at [4.000000e+00]
// CHECK-SAME:    {exclude_outside, slope = -5.000000e-01 : f64, stretch = 1.800000e+01 : f64}
exg.graph @resize_attributes(%x: tensor<2x9xf32>) {
  %r = exg.resize cubic %x axis 1 at [4.0] {exclude_outside, slope = -0.5, stretch = 18.0}
      : tensor<2x9xf32> -> tensor<2x1xf32>
  exg.return
}

// CHECK-LABEL: @resize_integers(
// CHECK-NEXT:    exg.resize nearest %arg0 axis 0 at [1.500000e+00] :
exg.graph @resize_integers(%x: tensor<4xi8>) {
  %r = exg.resize nearest %x axis 0 at [1.5] : tensor<4xi8> -> tensor<1xi8>
  exg.return
}

// CHECK-LABEL: @resize_empty(
// CHECK-NEXT:    exg.resize linear %arg0 axis 0 at [] :
exg.graph @resize_empty(%x: tensor<0xf32>) {
  %r = exg.resize linear %x axis 0 at [] : tensor<0xf32> -> tensor<0xf32>
  exg.return
}
