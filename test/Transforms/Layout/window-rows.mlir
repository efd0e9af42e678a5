// RUN: exg-opt %s --exg-import --exg-expand-sequences --exg-simplify --exg-assign-layouts --mlir-print-local-scope \
// RUN:   | FileCheck %s

// Three taps of three channels are nine bytes, and so three quads. The weights have no zero point, so nothing sums
// the image.
// CHECK:     tensor.collapse_shape {{.*}} into tensor<1x9x27xi8>
// CHECK:     tensor.pad {{.*}} low[0, 0, 0] high[0, 0, 3]
// CHECK:     affine_map<(d0, d1, d2, d3) -> (d0, d1, d2 * 6 + d3)>
// CHECK-NOT: tensor<1x4x4xi32>
// CHECK:     ins(%{{.*}} : tensor<1x9x4x12xi8>, tensor<{{.*}}x3x{{.*}}3x{{.*}}x4xi8>
module attributes {exg.target = #exg.target<triple = "x86_64-linux-gnu", features = "+avx2">} {
  func.func @main(%x: tensor<1x9x9x3xi8>, %bias: tensor<8xi32>) -> tensor<1x4x4x8xi32> {
    %weights = "tosa.const"() {values = dense<"0x0107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F90107F9">
        : tensor<8x3x3x3xi8>} : () -> tensor<8x3x3x3xi8>
    %five = "tosa.const"() {values = dense<5> : tensor<1xi8>} : () -> tensor<1xi8>
    %zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
    %y = tosa.conv2d %x, %weights, %bias, %five, %zero {acc_type = i32, dilation = array<i64: 1, 1>,
        pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
        : (tensor<1x9x9x3xi8>, tensor<8x3x3x3xi8>, tensor<8xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x8xi32>
    return %y : tensor<1x4x4x8xi32>
  }
}
