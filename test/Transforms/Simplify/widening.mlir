// RUN: exg-opt %s --exg-expand-sequences --exg-simplify | FileCheck %s

// No wide copy of the weights is left, whoever reads them.
// CHECK-LABEL: @weights_stay_narrow
// CHECK-NOT:     tensor<{{8x16|128}}xf32>
// CHECK:         tensor.collapse_shape %arg1 {{.*}} into tensor<8x16xf16>
// CHECK:         ins(%arg0, %{{.+}} : tensor<4x8xf32>, tensor<8x16xf16>)
// CHECK:           arith.extf
// CHECK:         %[[ELEMENT:.+]] = tensor.extract %arg1[{{.*}}] : tensor<2x4x16xf16>
// CHECK-NEXT:    arith.extf %[[ELEMENT]]
exg.graph @weights_stay_narrow(%x: tensor<4x8xf32>, %w: tensor<2x4x16xf16>, %i: index)
    -> (tensor<4x16xf32>, f32) {
  %wide = arith.extf %w : tensor<2x4x16xf16> to tensor<2x4x16xf32>
  %matrix = tensor.collapse_shape %wide [[0, 1], [2]] : tensor<2x4x16xf32> into tensor<8x16xf32>
  %y = exg.matmul %x, %matrix : tensor<4x8xf32>, tensor<8x16xf32> -> tensor<4x16xf32>
  %one = tensor.extract %wide[%i, %i, %i] : tensor<2x4x16xf32>
  exg.return %y, %one : tensor<4x16xf32>, f32
}

// The steps that the widening leaves dead were still to be visited.
// CHECK-LABEL: @dead_steps_in_the_reader
// CHECK-NOT:     arith.muli
// CHECK:         arith.extsi
// CHECK-NOT:     arith.muli
exg.graph @dead_steps_in_the_reader(%x: tensor<4xi16>, %init: tensor<4xi32>) -> tensor<4xi32> {
  %wide = arith.extsi %x : tensor<4xi16> to tensor<4xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%wide : tensor<4xi32>) outs(%init : tensor<4xi32>) {
  ^bb0(%a: i32, %b: i32):
    %dead = arith.muli %a, %a : i32
    %sum = arith.addi %a, %b : i32
    linalg.yield %sum : i32
  } -> tensor<4xi32>
  exg.return %r : tensor<4xi32>
}
