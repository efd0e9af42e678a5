// RUN: exg-opt %s --split-input-file --exg-expand-sequences --exg-inline=max-growth=1 --exg-simplify \
// RUN:   --mlir-print-local-scope | FileCheck %s

// The product reads the bytes and the scales themselves.
// CHECK-LABEL: @through_transpose(
// CHECK:         linalg.generic {{.*}}(d1, d2 floordiv 2)>, {{.*}}(d1, d2 floordiv 32)>
// CHECK-SAME:      "reduction"]} ins(%arg0, %arg1, %arg2 :
// CHECK-NOT:     linalg.generic
exg.graph @through_transpose(%x: tensor<3x64xf32>, %bytes: tensor<8x32xi8>, %s: tensor<8x2xf32>) -> tensor<3x8xf32> {
  %q = exg.unpack %bytes axis 1 : tensor<8x32xi8> -> tensor<8x64xi8>
  %w = exg.dequantize %q, %s block 32 axis 1 : (tensor<8x64xi8>, tensor<8x2xf32>) -> tensor<8x64xf32>
  %t = exg.transpose %w [1, 0] : tensor<8x64xf32> -> tensor<64x8xf32>
  %y = exg.matmul %x, %t : tensor<3x64xf32>, tensor<64x8xf32> -> tensor<3x8xf32>
  exg.return %y : tensor<3x8xf32>
}

// -----

// CHECK-LABEL: @gather(
// CHECK-NOT:     tensor<100x8xf32>
// CHECK:         tensor.extract %arg0[
// CHECK:         tensor.extract %arg1[
// CHECK:         arith.mulf
exg.graph @gather(%q: tensor<100x8xi8>, %s: tensor<100x1xf32>, %ids: tensor<3xi64>) -> tensor<3x8xf32> {
  %w = exg.dequantize %q, %s : (tensor<100x8xi8>, tensor<100x1xf32>) -> tensor<100x8xf32>
  %y = exg.gather %w[%ids] axis 0 : tensor<100x8xf32>, tensor<3xi64> -> tensor<3x8xf32>
  exg.return %y : tensor<3x8xf32>
}

// -----

// CHECK-LABEL: @slice(
// CHECK-DAG:     tensor.extract_slice %arg0[0, 0] [8, 4] {{.*}} to tensor<8x4xi8>
// CHECK-DAG:     tensor.extract_slice %arg1[0] [4] {{.*}} to tensor<4xf32>
// CHECK:         arith.sitofp
exg.graph @slice(%q: tensor<8x12xi8>, %s: tensor<12xf32>) -> tensor<8x4xf32> {
  %w = exg.dequantize %q, %s : (tensor<8x12xi8>, tensor<12xf32>) -> tensor<8x12xf32>
  %y = tensor.extract_slice %w[0, 0] [8, 4] [1, 1] : tensor<8x12xf32> to tensor<8x4xf32>
  exg.return %y : tensor<8x4xf32>
}

// -----

// CHECK-LABEL: @reshape(
// CHECK:         tensor.collapse_shape %arg0 {{.*}} into tensor<8x12xi8>
// CHECK:         arith.sitofp
exg.graph @reshape(%q: tensor<8x3x4xi8>, %s: tensor<8x1x1xf32>) -> tensor<8x12xf32> {
  %w = exg.dequantize %q, %s : (tensor<8x3x4xi8>, tensor<8x1x1xf32>) -> tensor<8x3x4xf32>
  %y = tensor.collapse_shape %w [[0], [1, 2]] : tensor<8x3x4xf32> into tensor<8x12xf32>
  exg.return %y : tensor<8x12xf32>
}

// -----

// CHECK-LABEL: @pad(
// CHECK:         %[[ZERO:.*]] = arith.constant -56 : i8
// CHECK:         tensor.pad %arg0
// CHECK:           tensor.yield %[[ZERO]]
// A negative scale would make the padding -0.
// CHECK:         tensor.yield %{{.*}} : f32
exg.graph @pad(%q: tensor<8xi8>) -> (tensor<10xf32>, tensor<10xf32>) {
  %z = arith.constant dense<200> : tensor<i8>
  %up = arith.constant dense<0.5> : tensor<f32>
  %down = arith.constant dense<-0.5> : tensor<f32>
  %a = exg.dequantize %q, %up zero %z unsigned : (tensor<8xi8>, tensor<f32>, tensor<i8>) -> tensor<8xf32>
  %b = exg.pad %a low [1] high [1] : tensor<8xf32> -> tensor<10xf32>
  %c = exg.dequantize %q, %down zero %z unsigned : (tensor<8xi8>, tensor<f32>, tensor<i8>) -> tensor<8xf32>
  %d = exg.pad %c low [1] high [1] : tensor<8xf32> -> tensor<10xf32>
  exg.return %b, %d : tensor<10xf32>, tensor<10xf32>
}

// -----

// The layer is too large to inline, were it not for its weights.
// CHECK-LABEL: @through_call(
// CHECK-NOT:     exg.call
// CHECK-NOT:     tensor<8x8xf32>
exg.graph @through_call(%x: tensor<3x8xf32>, %q: tensor<8x8xi8>, %s: tensor<f32>) -> tensor<3x8xf32> {
  %w = exg.dequantize %q, %s : (tensor<8x8xi8>, tensor<f32>) -> tensor<8x8xf32>
  %a = exg.call @layer(%x, %w) : (tensor<3x8xf32>, tensor<8x8xf32>) -> tensor<3x8xf32>
  %b = exg.call @layer(%a, %w) : (tensor<3x8xf32>, tensor<8x8xf32>) -> tensor<3x8xf32>
  exg.return %b : tensor<3x8xf32>
}
exg.graph private @layer(%x: tensor<3x8xf32>, %w: tensor<8x8xf32>) -> tensor<3x8xf32> {
  %y = exg.matmul %x, %w : tensor<3x8xf32>, tensor<8x8xf32> -> tensor<3x8xf32>
  exg.return %y : tensor<3x8xf32>
}
