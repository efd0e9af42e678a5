// RUN: exg-opt %s --exg-bufferize | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=execute_region

!T = tensor<4xf32>

// CHECK-LABEL: @in_place(
// CHECK:         memref.copy %arg0, %[[RESULT:.+]] :
// CHECK:       ^bb1(%{{.+}}: index):
// CHECK:         return %[[RESULT]]
// CHECK:         memref.store %{{.+}}, %[[RESULT]]
func.func @in_place(%x: !T, %n: index, %v: f32) -> !T {
  %c1 = arith.constant 1 : index
  cf.br ^head(%c1, %x : index, !T)
^head(%i: index, %old: !T):
  %goes_on = arith.cmpi ult, %i, %n : index
  cf.cond_br %goes_on, ^body, ^exit
^exit:
  return %old : !T
^body:
  %new = tensor.insert %v into %old[%i] : !T
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next, %new : index, !T)
^unreachable:
  return %x : !T
}

// The two buffers change places on the edge that leads back.
// CHECK-LABEL: @traded(
// CHECK:       ^bb1(%[[A:.+]]: memref<2x2xf32>, %[[B:.+]]: memref<2x2xf32>):
// CHECK:         linalg.transpose
// CHECK:         cf.cond_br %arg1, ^bb1(%[[B]], %[[A]] :
func.func @traded(%x: tensor<2x2xf32> {bufferization.writable = true}, %again: i1, %i: index) -> f32 {
  cf.br ^body(%x : tensor<2x2xf32>)
^body(%old: tensor<2x2xf32>):
  %empty = tensor.empty() : tensor<2x2xf32>
  %new = linalg.transpose ins(%old : tensor<2x2xf32>) outs(%empty : tensor<2x2xf32>) permutation = [1, 0]
  cf.cond_br %again, ^body(%new : tensor<2x2xf32>), ^exit
^exit:
  %v = tensor.extract %new[%i, %i] : tensor<2x2xf32>
  return %v : f32
}

// CHECK-LABEL: @borrowed(
// CHECK:         cf.cond_br %arg2, ^bb1(%arg0 : memref<4xf32>), ^bb1(%arg1 : memref<4xf32>)
func.func @borrowed(%x: !T, %y: !T, %flag: i1, %i: index) -> f32 {
  cf.cond_br %flag, ^join(%x : !T), ^join(%y : !T)
^join(%z: !T):
  %v = tensor.extract %z[%i] : !T
  return %v : f32
}

// A later block reads the old value.
// CHECK-LABEL: @read_later(
// CHECK:         memref.copy
func.func @read_later(%x: !T {bufferization.writable = true}, %flag: i1, %i: index, %v: f32) -> f32 {
  cf.br ^update
^update:
  %y = tensor.insert %v into %x[%i] : !T
  cf.cond_br %flag, ^new, ^old
^new:
  %a = tensor.extract %y[%i] : !T
  return %a : f32
^old:
  %b = tensor.extract %x[%i] : !T
  return %b : f32
}

// CHECK-LABEL: @shrinking(
// CHECK:       ^bb1(%{{.+}}: memref<?xf32, strided<[?], offset: ?>>):
func.func @shrinking(%x: tensor<?xf32>, %n: index, %again: i1) -> f32 {
  cf.br ^body(%x : tensor<?xf32>)
^body(%old: tensor<?xf32>):
  %new = tensor.extract_slice %old[1] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  cf.cond_br %again, ^body(%new : tensor<?xf32>), ^exit
^exit:
  %v = tensor.extract %new[%n] : tensor<?xf32>
  return %v : f32
}
