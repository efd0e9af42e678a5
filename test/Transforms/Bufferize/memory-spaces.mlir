// RUN: exg-opt %s --exg-bufferize | FileCheck %s --check-prefixes=CHECK,DROPPED
// RUN: exg-opt %s --exg-bufferize=use-encoding-for-memory-space | FileCheck %s --check-prefixes=CHECK,SPACES

!T = tensor<4xf32>

// CHECK-LABEL: @branch_in_loop(
// CHECK-NOT:     memref<4xf32>
// CHECK:         memref.load {{.*}} : memref<4xf32, 3>
func.func @branch_in_loop(%flag: i1, %v: f32, %i: index) -> f32 {
  %a = bufferization.alloc_tensor() {memory_space = 3} : !T
  %r = scf.for %k = %i to %i step %i iter_args(%old = %a) -> !T {
    %new = scf.if %flag -> !T {
      %b = bufferization.alloc_tensor() {memory_space = 3} : !T
      %filled = linalg.fill ins(%v : f32) outs(%b : !T) -> !T
      scf.yield %filled : !T
    } else {
      scf.yield %old : !T
    }
    scf.yield %new : !T
  }
  cf.br ^next(%r : !T)
^next(%s: !T):
  %e = tensor.extract %s[%i] : !T
  return %e : f32
}

// CHECK-LABEL: func.func private @update_0(%arg0: memref<4xf32, 3>,
// CHECK-LABEL: func.func @update(%arg0: memref<4xf32>,
func.func @update(%x: !T, %v: f32, %i: index) -> !T {
  %y = tensor.insert %v into %x[%i] : !T
  return %y : !T
}
func.func private @external(!T {bufferization.access = "read"})

// A function with a body follows its operands. Any other gets a copy.
// CHECK-LABEL: @calls(
// CHECK:         call @update_0(%[[A:alloc[_0-9]*]],
// CHECK-NEXT:    call @update_0(%[[A]],
// CHECK:         memref.copy %[[A]], %[[B:.+]] : memref<4xf32, 3> to memref<4xf32>
// CHECK:         call @external(%[[B]])
func.func @calls(%v: f32, %i: index) {
  %a = bufferization.alloc_tensor() {memory_space = 3} : !T
  %b = call @update(%a, %v, %i) : (!T, f32, index) -> !T
  %c = call @update(%b, %v, %i) : (!T, f32, index) -> !T
  call @external(%c) : (!T) -> ()
  return
}

// DROPPED: memref.global "private" constant @constant : memref<4xf32> =
// DROPPED: @encoded(%arg0: memref<4xf32>) -> memref<4xf32>
// SPACES:  memref.global "private" constant @constant : memref<4xf32, 2> =
// SPACES:  @encoded(%arg0: memref<4xf32, 1>) -> memref<4xf32, 2>
func.func @encoded(%x: tensor<4xf32, 1>) -> tensor<4xf32, 2> {
  %c = arith.constant dense<1.0> : tensor<4xf32, 2>
  %y = linalg.add ins(%x, %c : tensor<4xf32, 1>, tensor<4xf32, 2>) outs(%c : tensor<4xf32, 2>) -> tensor<4xf32, 2>
  return %y : tensor<4xf32, 2>
}
