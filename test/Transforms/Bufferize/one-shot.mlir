// RUN: exg-opt %s --one-shot-bufferize=bufferize-function-boundaries --split-input-file \
// RUN:   | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=tensor

// Upstream's pass handles the ops of exg inside a func.func.

// Each arm copies to the buffer of the result. A scalar stays a result.
// CHECK-LABEL: @branch
// CHECK:         %[[RESULT:.+]] = memref.alloc
// CHECK:         exg.if %arg0 -> i32 {
// CHECK:           memref.copy %arg1, %[[RESULT]]
// CHECK:         } else {
// CHECK-NEXT:      memref.copy %arg1, %[[RESULT]]
func.func @branch(%flag: i1, %x: tensor<4xi32>) -> (tensor<4xi32>, i32) {
  %c0 = arith.constant 0 : index
  %v1 = arith.constant 1 : i32
  %v2 = arith.constant 2 : i32
  %r:2 = exg.if %flag -> tensor<4xi32>, i32 {
    %y = tensor.insert %v1 into %x[%c0] : tensor<4xi32>
    exg.yield %y, %v1 : tensor<4xi32>, i32
  } else {
    exg.yield %x, %v2 : tensor<4xi32>, i32
  }
  return %r#0, %r#1 : tensor<4xi32>, i32
}

// -----

// A carry stays in the buffer of its init.
// CHECK-LABEL: @for
// CHECK:         exg.for {{.*}} : i32 {
// CHECK-NEXT:      memref.store %{{.+}}, %arg0
// CHECK:         return %arg0,
func.func @for(%x: tensor<4xi32>) -> (tensor<4xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %v0 = arith.constant 0 : i32
  %v1 = arith.constant 1 : i32
  %r:2 = exg.for %i = %c0 to %c4 step %c1 carry (%t = %x, %s = %v0) : tensor<4xi32>, i32 {
    %y = tensor.insert %s into %t[%i] : tensor<4xi32>
    exg.yield %y, %v1 : tensor<4xi32>, i32
  }
  return %r#0, %r#1 : tensor<4xi32>, i32
}

// -----

// So carries that trade places go by way of temporaries.
// CHECK-LABEL: @while
// CHECK:         exg.while () {
// CHECK:         } do () {
// CHECK:           memref.copy %arg1, %[[B:.+]] :
// CHECK:           memref.copy %arg0, %[[A:.+]] :
// CHECK:           memref.copy %[[B]], %arg0
// CHECK:           memref.copy %[[A]], %arg1
func.func @while(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %v9 = arith.constant 9 : i32
  %r:2 = exg.while (%a = %x, %b = %y) : tensor<4xi32>, tensor<4xi32> {
    %e = tensor.extract %a[%c0] : tensor<4xi32>
    %more = arith.cmpi slt, %e, %v9 : i32
    exg.condition(%more) %a, %b : tensor<4xi32>, tensor<4xi32>
  } do (%a, %b) {
    exg.yield %b, %a : tensor<4xi32>, tensor<4xi32>
  }
  return %r#0 : tensor<4xi32>
}

// -----

// A kernel dissolves into its body.
// CHECK-LABEL: @kernel
// CHECK-NEXT:    %[[RESULT:.+]] = memref.alloc
// CHECK-NEXT:    linalg.add ins(%arg0, %arg0 : {{.*}}) outs(%[[RESULT]] :
// CHECK:         return %[[RESULT]]
func.func @kernel(%x: tensor<4xi32>) -> tensor<4xi32> {
  %empty = tensor.empty() : tensor<4xi32>
  %r = exg.kernel ins(%x : tensor<4xi32>) outs(%empty : tensor<4xi32>) in_place [0] {
  ^bb0(%a: tensor<4xi32>):
    %e = tensor.empty() : tensor<4xi32>
    %sum = linalg.add ins(%a, %a : tensor<4xi32>, tensor<4xi32>) outs(%e : tensor<4xi32>) -> tensor<4xi32>
    exg.yield %sum : tensor<4xi32>
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// CHECK: memref.global @state : memref<4xi32> = dense<0>
exg.variable @state = dense<0> : tensor<4xi32>

// Each read and each write is a copy.
// CHECK-LABEL: @variable
// CHECK-COUNT-4: memref.copy
func.func @variable(%x: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %old = exg.read @state : tensor<4xi32>
  %done = exg.write @state, %x : tensor<4xi32> -> !exg.token
  %r = exg.after %old, [%done, %x : !exg.token, tensor<4xi32>] : tensor<4xi32>
  %new = exg.read @state : tensor<4xi32>
  exg.write @state, %r : tensor<4xi32>
  return %r, %new : tensor<4xi32>, tensor<4xi32>
}

// -----

// CHECK-LABEL: @after_scalar
// CHECK-NEXT:    return %arg1
func.func @after_scalar(%x: tensor<4xi32>, %s: i32) -> i32 {
  %r = exg.after %s, [%x : tensor<4xi32>] : i32
  return %r : i32
}
