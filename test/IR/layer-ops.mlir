// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @softmax(
// CHECK-NEXT:    exg.softmax %arg0 axis 1 :
exg.graph @softmax(%x: tensor<2x3xf32>) {
  %r = exg.softmax %x axis 1 : tensor<2x3xf32> -> tensor<2x3xf32>
  exg.return
}

// CHECK-LABEL: @log_softmax(
// CHECK-NEXT:    exg.log_softmax %arg0 axis 0 :
exg.graph @log_softmax(%x: tensor<2x3xf16>) {
  %r = exg.log_softmax %x axis 0 : tensor<2x3xf16> -> tensor<2x3xf16>
  exg.return
}

// CHECK-LABEL: @layer_norm(
// CHECK-NEXT:    exg.layer_norm %arg0 scale %arg1 bias %arg2 axis 1 :
exg.graph @layer_norm(%x: tensor<2x3xf32>, %s: tensor<3xf32>, %b: tensor<f32>) {
  %r = exg.layer_norm %x scale %s bias %b axis 1
      : (tensor<2x3xf32>, tensor<3xf32>, tensor<f32>) -> tensor<2x3xf32>
  exg.return
}

// CHECK-LABEL: @layer_norm_bias_only(
// CHECK-NEXT:    exg.layer_norm %arg0 bias %arg1 axis 0 :
exg.graph @layer_norm_bias_only(%x: tensor<2x3xf32>, %b: tensor<3xf32>) {
  %r = exg.layer_norm %x bias %b axis 0
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  exg.return
}

// CHECK-LABEL: @rms_norm(
// CHECK-NEXT:    exg.rms_norm %arg0 scale %arg1 axis 1 epsilon 2.500000e-01 :
exg.graph @rms_norm(%x: tensor<2x3xf32>, %s: tensor<3xf32>) {
  %r = exg.rms_norm %x scale %s axis 1 epsilon 2.500000e-01
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  exg.return
}

// CHECK-LABEL: @gelu(
// CHECK-NEXT:    exg.gelu %arg0 :
exg.graph @gelu(%x: tensor<4xf32>) {
  %r = exg.gelu %x : tensor<4xf32>
  exg.return
}

// CHECK-LABEL: @gelu_approximate(
// CHECK-NEXT:    exg.gelu %arg0 approximate :
exg.graph @gelu_approximate(%x: tensor<4xbf16>) {
  %r = exg.gelu %x approximate : tensor<4xbf16>
  exg.return
}

// CHECK-LABEL: @attention(
// CHECK-NEXT:    exg.attention %arg0, %arg1, %arg2 :
exg.graph @attention(%q: tensor<6x2x4xf32>, %k: tensor<1x3x4xf32>, %v: tensor<3x5xf32>) {
  %r = exg.attention %q, %k, %v
      : (tensor<6x2x4xf32>, tensor<1x3x4xf32>, tensor<3x5xf32>) -> tensor<6x2x5xf32>
  exg.return
}

// CHECK-LABEL: @attention_masked(
// CHECK-NEXT:    exg.attention %arg0, %arg1, %arg2 mask %arg3 scale 5.000000e-01 causal :
exg.graph @attention_masked(%q: tensor<2x4xf32>, %k: tensor<3x4xf32>,
                            %v: tensor<3x5xf32>, %m: tensor<3xi1>) {
  %r = exg.attention %q, %k, %v mask %m scale 5.000000e-01 causal
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>, tensor<3xi1>)
      -> tensor<2x5xf32>
  exg.return
}
