// RUN: exg-opt %s --exg-bufferize | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=memref.alloc

// CHECK-LABEL: @pack(
// CHECK:         %[[RESULT:.+]] = memref.alloc() : memref<2x3x2xf32>
// CHECK:         linalg.generic {{.*}} outs(%[[RESULT]]
// CHECK:           scf.if
// CHECK:             memref.load %arg0
func.func @pack(%x: tensor<3x3xf32>, %padding: f32) -> tensor<2x3x2xf32> {
  %empty = tensor.empty() : tensor<2x3x2xf32>
  %y = linalg.pack %x padding_value(%padding : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %empty : tensor<3x3xf32> -> tensor<2x3x2xf32>
  return %y : tensor<2x3x2xf32>
}

// CHECK-LABEL: @unpack(
// CHECK:         %[[RESULT:.+]] = memref.alloc(%{{.+}}) : memref<?xf32>
// CHECK:         linalg.generic {{.*}} outs(%[[RESULT]]
// CHECK:           arith.remui %{{.+}}, %arg1
// CHECK:           memref.load %arg0
func.func @unpack(%x: tensor<?x?xf32>, %tile: index, %n: index) -> tensor<?xf32> {
  %empty = tensor.empty(%n) : tensor<?xf32>
  %y = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [%tile] into %empty : tensor<?x?xf32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}
