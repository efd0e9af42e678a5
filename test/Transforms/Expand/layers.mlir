// One level of each sequence, and then all of them.

// DEFINE: %{layers} = exg.softmax,exg.log_softmax,exg.layer_norm,exg.rms_norm,exg.gelu
// DEFINE: %{models} = exg.attention,exg.lstm,exg.gru
// RUN: exg-opt %s --exg-expand-sequences=only=%{layers},%{models} | FileCheck %s
// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s --check-prefix=ALL

// ALL-NOT: = exg.{{[^f]}}

// CHECK-LABEL: @softmax(
// CHECK:         %[[MAX:.+]] = exg.reduce max %arg0 axes [1] keep_dims
// CHECK:         exg.elementwise sub %arg0, %[[MAX]]
// CHECK:         %[[POWERS:.+]] = exg.elementwise exp
// CHECK:         exg.reduce sum %[[POWERS]] axes [1]
// CHECK:         exg.elementwise reciprocal
// CHECK:         exg.elementwise mul %[[POWERS]]
exg.graph @softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = exg.softmax %x axis 1 : tensor<2x3xf32> -> tensor<2x3xf32>
  exg.return %r : tensor<2x3xf32>
}

// It rounds once, at the end.
// CHECK-LABEL: @narrow_softmax(
// CHECK:         exg.cast %arg0 : tensor<3xf16> -> tensor<3xf32>
// CHECK-NOT:     f16
// CHECK:         %[[R:.+]] = exg.cast %{{.+}} : tensor<3xf32> -> tensor<3xf16>
// CHECK:         exg.return %[[R]]
exg.graph @narrow_softmax(%x: tensor<3xf16>) -> tensor<3xf16> {
  %r = exg.softmax %x axis 0 : tensor<3xf16> -> tensor<3xf16>
  exg.return %r : tensor<3xf16>
}

// The logarithm is of the sum, not of a softmax that may have rounded to zero.
// CHECK-LABEL: @log_softmax(
// CHECK:         %[[SHIFTED:.+]] = exg.elementwise sub %arg0
// CHECK:         %[[SUM:.+]] = exg.reduce sum
// CHECK:         %[[LOG:.+]] = exg.elementwise log %[[SUM]]
// CHECK:         %[[R:.+]] = exg.elementwise sub %[[SHIFTED]], %[[LOG]]
// CHECK:         exg.return %[[R]]
exg.graph @log_softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = exg.log_softmax %x axis 0 : tensor<2x3xf32> -> tensor<2x3xf32>
  exg.return %r : tensor<2x3xf32>
}

// The variance comes from the centred values.
// CHECK-LABEL: @layer_norm(
// CHECK:         exg.reduce mean %arg0 axes [0, 1]
// CHECK:         %[[X:.+]] = exg.elementwise sub %arg0
// CHECK:         exg.elementwise mul %[[X]], %[[X]]
// CHECK:         exg.reduce mean
// CHECK:         exg.elementwise rsqrt
// CHECK:         exg.elementwise mul %[[X]]
// CHECK:         exg.elementwise mul %{{.+}}, %arg1
// CHECK:         exg.elementwise add %{{.+}}, %arg2
exg.graph @layer_norm(%x: tensor<2x3xf32>, %s: tensor<3xf32>, %b: tensor<3xf32>)
    -> tensor<2x3xf32> {
  %r = exg.layer_norm %x scale %s bias %b axis 0
      : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  exg.return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @rms_norm(
// CHECK:         exg.elementwise mul %arg0, %arg0
// CHECK:         exg.reduce mean %{{.+}} axes [1]
// CHECK:         dense<2.500000e-01>
// CHECK:         exg.elementwise rsqrt
// CHECK:         exg.elementwise mul %arg0
exg.graph @rms_norm(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = exg.rms_norm %x axis 1 epsilon 0.25 : (tensor<2x3xf32>) -> tensor<2x3xf32>
  exg.return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @gelu(
// CHECK:         dense<0.7071
// CHECK:         exg.elementwise erf
exg.graph @gelu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = exg.gelu %x : tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @gelu_approximate(
// CHECK:         dense<4.4715
// CHECK:         dense<1.5957
// CHECK:         exg.elementwise sigmoid
exg.graph @gelu_approximate(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = exg.gelu %x approximate : tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @attention(
// CHECK:         %[[KEYS:.+]] = exg.transpose %arg1 [1, 0]
// CHECK:         exg.matmul %arg0, %[[KEYS]]
// CHECK:         dense<5.000000e-01>
// CHECK:         exg.elementwise add %{{.+}}, %arg3
// CHECK:         exg.elementwise select
// CHECK:         exg.reduce max
// CHECK:         exg.matmul %{{.+}}, %arg2
exg.graph @attention(%q: tensor<2x4xf32>, %k: tensor<3x4xf32>, %v: tensor<3x5xf32>,
                     %m: tensor<3xf32>) -> tensor<2x5xf32> {
  %r = exg.attention %q, %k, %v mask %m causal
      : (tensor<2x4xf32>, tensor<3x4xf32>, tensor<3x5xf32>, tensor<3xf32>)
      -> tensor<2x5xf32>
  exg.return %r : tensor<2x5xf32>
}

// The product with the input is taken once, ahead of the scan.
// CHECK-LABEL: @lstm(
// CHECK:         exg.matmul %arg0, %arg1
// CHECK:         %[[R:.+]]:3 = exg.scan {{.*}} carry (%arg4, %arg5 : {{.*}}) reverse
// CHECK:         exg.matmul %{{.+}}, %arg2
// CHECK:         exg.return %[[R]]#2, %[[R]]#0, %[[R]]#1
exg.graph @lstm(%xs: tensor<5x1x3xf32>, %w: tensor<3x8xf32>, %u: tensor<2x8xf32>,
                %b: tensor<8xf32>, %h: tensor<1x2xf32>, %c: tensor<1x2xf32>)
    -> (tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>) {
  %r:3 = exg.lstm %xs, %w, %u, %b, %h, %c reverse
      : (tensor<5x1x3xf32>, tensor<3x8xf32>, tensor<2x8xf32>, tensor<8xf32>,
         tensor<1x2xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>)
  exg.return %r#0, %r#1, %r#2 : tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>
}

// CHECK-LABEL: @gru(
// CHECK:         exg.matmul %arg0, %arg1
// CHECK:         %[[R:.+]]:2 = exg.scan {{.*}} carry (%arg5 :
// CHECK:         exg.matmul %{{.+}}, %arg2
// CHECK:         exg.elementwise add %{{.+}}, %arg4
// CHECK:         exg.return %[[R]]#1, %[[R]]#0
exg.graph @gru(%xs: tensor<5x1x3xf32>, %w: tensor<3x6xf32>, %u: tensor<2x6xf32>,
               %b: tensor<6xf32>, %ub: tensor<6xf32>, %h: tensor<1x2xf32>)
    -> (tensor<5x1x2xf32>, tensor<1x2xf32>) {
  %r:2 = exg.gru %xs, %w, %u, %b, %ub, %h
      : (tensor<5x1x3xf32>, tensor<3x6xf32>, tensor<2x6xf32>, tensor<6xf32>,
         tensor<6xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>)
  exg.return %r#0, %r#1 : tensor<5x1x2xf32>, tensor<1x2xf32>
}
