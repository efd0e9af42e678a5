// DEFINE: %{generate} = exg-opt --exg-import --exg-expand-sequences --exg-simplify --exg-fuse --exg-bufferize --exg-generate-cpu
// RUN: sed 's/MACHINE/triple = "x86_64-linux-gnu", features = "+avx2"/' %s | %{generate} | FileCheck %s --check-prefix=EVEN
// RUN: sed 's/MACHINE/triple = "thumbv8.1m.main-none-eabihf", features = "+mve"/' %s | %{generate} | FileCheck %s --check-prefix=HELIUM
// RUN: sed 's/MACHINE/triple = "thumbv7em-none-eabi", features = "+dsp"/' %s | %{generate} | FileCheck %s --check-prefix=SCALAR

// EVEN:       vector.bitcast {{.*}} to vector<8xi64>
// EVEN:       vector.shuffle {{.*}} [0, 17, 2, 19,
// HELIUM:     "llvm.arm.mve.vmulh"
// SCALAR-NOT: vector<
// SCALAR:     arith.muli {{.*}} : i64
// SCALAR:     arith.shrsi {{.*}} : i32
module attributes {exg.target = #exg.target<MACHINE>} {
  func.func @main(%x: tensor<64xi32>) -> tensor<64xi8> {
    %multiplier = "tosa.const"() {values = dense<1234567890> : tensor<1xi32>} : () -> tensor<1xi32>
    %shift = "tosa.const"() {values = dense<38> : tensor<1xi8>} : () -> tensor<1xi8>
    %from = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
    %to = "tosa.const"() {values = dense<-3> : tensor<1xi8>} : () -> tensor<1xi8>
    %y = tosa.rescale %x, %multiplier, %shift, %from, %to {input_unsigned = false, output_unsigned = false,
        per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true}
        : (tensor<64xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<64xi8>
    return %y : tensor<64xi8>
  }
}
