// RUN: exg-opt %s --cse | FileCheck %s

exg.variable @v = dense<0> : tensor<i32>

// Reads merge, but not across a write.
// CHECK-LABEL: @reads
// CHECK-NEXT:    %[[OLD:.+]] = exg.read @v
// CHECK-NEXT:    exg.write @v
// CHECK-NEXT:    %[[NEW:.+]] = exg.read @v
// CHECK-NEXT:    exg.return %[[OLD]], %[[OLD]], %[[NEW]]
exg.graph @reads(%x: tensor<i32>) -> (tensor<i32>, tensor<i32>, tensor<i32>) {
  %a = exg.read @v : tensor<i32>
  %b = exg.read @v : tensor<i32>
  exg.write @v, %x : tensor<i32>
  %c = exg.read @v : tensor<i32>
  exg.return %a, %b, %c : tensor<i32>, tensor<i32>, tensor<i32>
}

// Two slots at one offset are two buffers.
// CHECK-LABEL: @slots
// CHECK:         %[[A:.+]] = exg.slot
// CHECK-NEXT:    %[[B:.+]] = exg.slot
// CHECK-NEXT:    exg.copy %{{.+}} to %[[A]]
// CHECK-NEXT:    exg.copy %{{.+}} to %[[B]]
exg.graph @slots(%x: memref<f32>) {
  %arena = exg.arena : !exg.arena<64>
  %a = exg.slot %arena[0] : !exg.arena<64> -> memref<f32>
  %b = exg.slot %arena[0] : !exg.arena<64> -> memref<f32>
  exg.copy %x to %a because "" : memref<f32> to memref<f32>
  exg.copy %x to %b because "" : memref<f32> to memref<f32>
  exg.return
}

// A kernel on tensors is pure.
// CHECK-LABEL: @kernels_on_tensors
// CHECK-NEXT:    %[[R:.+]] = exg.kernel
// CHECK:         exg.return %[[R]], %[[R]]
exg.graph @kernels_on_tensors(%out: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %a = exg.kernel outs(%out : tensor<i32>) {
    %one = arith.constant dense<1> : tensor<i32>
    exg.yield %one : tensor<i32>
  } -> tensor<i32>
  %b = exg.kernel outs(%out : tensor<i32>) {
    %one = arith.constant dense<1> : tensor<i32>
    exg.yield %one : tensor<i32>
  } -> tensor<i32>
  exg.return %a, %b : tensor<i32>, tensor<i32>
}

// A kernel on buffers writes its outputs, though its body is pure.
// CHECK-LABEL: @kernel_on_buffers
// CHECK-NEXT:    memref.load
// CHECK-NEXT:    exg.kernel
// CHECK:         memref.load
exg.graph @kernel_on_buffers(%out: memref<i32>) -> (i32, i32) {
  %a = memref.load %out[] : memref<i32>
  exg.kernel outs(%out : memref<i32>) {
    %one = arith.constant dense<1> : tensor<i32>
    exg.yield %one : tensor<i32>
  }
  %b = memref.load %out[] : memref<i32>
  exg.return %a, %b : i32, i32
}
