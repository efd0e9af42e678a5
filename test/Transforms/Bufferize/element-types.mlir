// RUN: exg-opt %s --exg-bufferize | FileCheck %s

// A dead input serves as the output only if its elements are of the same type.

#each = affine_map<(i) -> (i)>

// CHECK-LABEL: @comparison(
// CHECK:         linalg.generic {{.*}} ins(%{{.+}} : memref<4xi32>) outs(%{{.+}} : memref<4xi1>)
func.func @comparison(%x: i32, %at: index) -> i1 {
  %numbers = tensor.splat %x : tensor<4xi32>
  %empty = tensor.empty() : tensor<4xi1>
  %flags = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
      ins(%numbers : tensor<4xi32>) outs(%empty : tensor<4xi1>) {
  ^bb0(%number: i32, %old: i1):
    %flag = arith.cmpi eq, %number, %x : i32
    linalg.yield %flag : i1
  } -> tensor<4xi1>
  %picked = tensor.extract %flags[%at] : tensor<4xi1>
  return %picked : i1
}

// CHECK-LABEL: @two_outputs(
// CHECK:         exg.kernel ins(%[[INPUT:.+]] : memref<4xi32>) outs(%{{.+}}, %[[INPUT]] : memref<4xi8>, memref<4xi32>)
func.func @two_outputs(%x: i32, %at: index) -> (i8, i32) {
  %numbers = tensor.splat %x : tensor<4xi32>
  %narrow = tensor.empty() : tensor<4xi8>
  %wide = tensor.empty() : tensor<4xi32>
  %both:2 = exg.kernel ins(%numbers : tensor<4xi32>) outs(%narrow, %wide : tensor<4xi8>, tensor<4xi32>) in_place [0] {
  ^bb0(%a: tensor<4xi32>):
    %low = arith.trunci %a : tensor<4xi32> to tensor<4xi8>
    exg.yield %low, %a : tensor<4xi8>, tensor<4xi32>
  } -> tensor<4xi8>, tensor<4xi32>
  %first = tensor.extract %both#0[%at] : tensor<4xi8>
  %second = tensor.extract %both#1[%at] : tensor<4xi32>
  return %first, %second : i8, i32
}
