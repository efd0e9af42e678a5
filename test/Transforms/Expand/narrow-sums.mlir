// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s

// The product is widened too, and the result is rounded once.
// CHECK-LABEL: @product
// CHECK:         ^bb0(%[[A:.+]]: f16, %[[B:.+]]: f16, %[[SUM:.+]]: f32):
// CHECK-DAG:       %[[WIDE_A:.+]] = arith.extf %[[A]]
// CHECK-DAG:       %[[WIDE_B:.+]] = arith.extf %[[B]]
// CHECK:           %[[TERM:.+]] = arith.mulf %[[WIDE_A]], %[[WIDE_B]] : f32
// CHECK:           arith.addf %[[SUM]], %[[TERM]] : f32
// CHECK:         arith.truncf %{{.+}} : f32 to f16
func.func @product(%a: tensor<9xf16>, %b: tensor<9xf16>, %c: tensor<f16>) -> tensor<f16> {
  %r = linalg.dot ins(%a, %b : tensor<9xf16>, tensor<9xf16>) outs(%c : tensor<f16>) -> tensor<f16>
  return %r : tensor<f16>
}

// CHECK-LABEL: @masked
// CHECK:         arith.subf %{{.+}} : f32
// CHECK-NEXT:    arith.select %{{.+}} : f32
// CHECK:         arith.truncf %{{.+}} : f32 to bf16
func.func @masked(%x: tensor<9xbf16>, %c: tensor<bf16>) -> tensor<bf16> {
  %r = linalg.reduce ins(%x : tensor<9xbf16>) outs(%c : tensor<bf16>) dimensions = [0]
    (%term: bf16, %sum: bf16) {
      %is_number = arith.cmpf ord, %term, %term : bf16
      %less = arith.subf %sum, %term : bf16
      %next = arith.select %is_number, %less, %sum : bf16
      linalg.yield %next : bf16
    }
  return %r : tensor<bf16>
}

// An accumulator that is scaled, doubled or dropped is no sum.
// CHECK-LABEL: @no_sums
// CHECK-NOT:     f32
func.func @no_sums(%x: tensor<9xf16>, %c: tensor<f16>) -> (tensor<f16>, tensor<f16>, tensor<f16>) {
  %scaled = linalg.reduce ins(%x : tensor<9xf16>) outs(%c : tensor<f16>) dimensions = [0]
    (%term: f16, %sum: f16) {
      %product = arith.mulf %sum, %term : f16
      %next = arith.addf %product, %term : f16
      linalg.yield %next : f16
    }
  %doubled = linalg.reduce ins(%x : tensor<9xf16>) outs(%c : tensor<f16>) dimensions = [0]
    (%term: f16, %sum: f16) {
      %more = arith.addf %sum, %term : f16
      %next = arith.addf %more, %sum : f16
      linalg.yield %next : f16
    }
  %dropped = linalg.reduce ins(%x : tensor<9xf16>) outs(%c : tensor<f16>) dimensions = [0]
    (%term: f16, %sum: f16) {
      %is_number = arith.cmpf ord, %term, %term : f16
      %more = arith.addf %sum, %term : f16
      %next = arith.select %is_number, %more, %term : f16
      linalg.yield %next : f16
    }
  return %scaled, %doubled, %dropped : tensor<f16>, tensor<f16>, tensor<f16>
}
