// The softmax writes to a slot, where the running sum then works in place.
// PLAN-LABEL: func.func @third(
// PLAN:         %[[ARENA:.+]] = memref.alloc() {{.*}} : memref<{{[0-9]+}}xi8>
// PLAN-NOT:     {{memref.(alloc|copy)}}
// PLAN:         %[[SLOT:.+]] = memref.view %[[ARENA]]{{.*}} to memref<4xf32>
// PLAN-NOT:     {{memref.(alloc|copy)}}
// PLAN:         acme.running_sum %[[SLOT]] : memref<4xf32>
// PLAN-NEXT:    memref.load %[[SLOT]]
func.func @third(%logits: tensor<4xf32> {bufferization.writable = false}) -> f32 {
  %at = arith.constant 2 : index
  %cdf = acme.cdf %logits : tensor<4xf32>
  %third = tensor.extract %cdf[%at] : tensor<4xf32>
  return %third : f32
}

// VALUE: 7.5{{0*}}e-01
func.func @main() -> f32 {
  %equal = arith.constant dense<3.0> : tensor<4xf32>
  %third = call @third(%equal) : (tensor<4xf32>) -> f32
  return %third : f32
}
