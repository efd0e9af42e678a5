// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s

// CHECK-LABEL: @elementwise_and_named
// CHECK:         linalg.generic
// CHECK:           math.exp %{{.+}} : f32
// CHECK:         linalg.generic {{.*}} ["parallel", "parallel", "reduction"]
exg.graph @elementwise_and_named(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %e = math.exp %x : tensor<4x4xf32>
  %r = linalg.matmul ins(%e, %e : tensor<4x4xf32>, tensor<4x4xf32>)
                     outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  exg.return %r : tensor<4x4xf32>
}

// The fills in the sequence are expanded in turn.
// CHECK-LABEL: @softmax
// CHECK-NOT:     linalg.fill
// CHECK:         arith.max
// CHECK-NOT:     linalg.fill
// CHECK:         math.exp
// CHECK-NOT:     linalg.fill
// CHECK:         arith.divf
exg.graph @softmax(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %r = linalg.softmax dimension(1) ins(%x : tensor<2x4xf32>)
                      outs(%x : tensor<2x4xf32>) -> tensor<2x4xf32>
  exg.return %r : tensor<2x4xf32>
}

// CHECK-LABEL: @concat
// CHECK-SAME:    (%[[X:.+]]: tensor<2xf32>, %[[Y:.+]]: tensor<3xf32>)
// CHECK:         %[[HEAD:.+]] = tensor.insert_slice %[[X]] into %{{.+}}[0] [2]
// CHECK-NEXT:    tensor.insert_slice %[[Y]] into %[[HEAD]][2] [3]
exg.graph @concat(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<5xf32> {
  %r = tensor.concat dim(0) %x, %y : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  exg.return %r : tensor<5xf32>
}

// CHECK-LABEL: @pack_and_unpack
// CHECK:         tensor.expand_shape
// CHECK:         linalg.generic
// CHECK:         linalg.generic
// CHECK:         tensor.collapse_shape
// CHECK-NOT:     linalg.copy
exg.graph @pack_and_unpack(%x: tensor<3x8xf32>, %panels: tensor<2x3x4xf32>)
    -> (tensor<2x3x4xf32>, tensor<3x8xf32>) {
  %p = linalg.pack %x outer_dims_perm = [1, 0] inner_dims_pos = [1]
      inner_tiles = [4] into %panels : tensor<3x8xf32> -> tensor<2x3x4xf32>
  %u = linalg.unpack %panels outer_dims_perm = [1, 0] inner_dims_pos = [1]
      inner_tiles = [4] into %x : tensor<2x3x4xf32> -> tensor<3x8xf32>
  exg.return %p, %u : tensor<2x3x4xf32>, tensor<3x8xf32>
}

// CHECK-LABEL: @generate
// CHECK:         linalg.generic
// CHECK:           %[[I:.+]] = linalg.index 0
// CHECK-NEXT:      linalg.yield %[[I]]
exg.graph @generate() -> tensor<4xindex> {
  %r = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<4xindex>
  exg.return %r : tensor<4xindex>
}

// A uniform pad stays, with its amounts as attributes.
// CHECK-LABEL: @uniform_pad
// CHECK-NEXT:    tensor.pad %{{.+}} low[1] high[2]
exg.graph @uniform_pad(%x: tensor<4xf32>, %v: f32) -> tensor<7xf32> {
  %c1 = arith.constant 1 : index
  %r = tensor.pad %x low[%c1] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<7xf32>
  exg.return %r : tensor<7xf32>
}

// CHECK-LABEL: @varying_pad
// CHECK:         %[[PADDING:.+]] = linalg.generic
// CHECK:         tensor.insert_slice %{{.+}} into %[[PADDING]][1] [4]
exg.graph @varying_pad(%x: tensor<4xindex>) -> tensor<7xindex> {
  %r = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<4xindex> to tensor<7xindex>
  exg.return %r : tensor<7xindex>
}

// CHECK-LABEL: @fills
// CHECK:         linalg.generic {{.*}} outs(%{{.+}} : tensor<4xf32>)
// CHECK:         linalg.generic {{.*}} outs(%{{.+}} : tensor<f32>)
exg.graph @fills(%v: f32) -> (tensor<4xf32>, tensor<f32>) {
  %a = tensor.splat %v : tensor<4xf32>
  %b = tensor.from_elements %v : tensor<f32>
  exg.return %a, %b : tensor<4xf32>, tensor<f32>
}

// CHECK-LABEL: @bitcast
// CHECK:         linalg.generic
// CHECK:           arith.bitcast %{{.+}} : f32 to i32
exg.graph @bitcast(%x: tensor<4xf32>) -> tensor<4xi32> {
  %r = tensor.bitcast %x : tensor<4xf32> to tensor<4xi32>
  exg.return %r : tensor<4xi32>
}

// CHECK-LABEL: @reshape
// CHECK-NEXT:    %[[FLAT:.+]] = tensor.collapse_shape {{.*}} into tensor<6xf32>
// CHECK-NEXT:    tensor.expand_shape %[[FLAT]] {{.*}} into tensor<3x2xf32>
exg.graph @reshape(%x: tensor<2x3xf32>, %shape: tensor<2xi32>) -> tensor<3x2xf32> {
  %r = tensor.reshape %x(%shape) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  exg.return %r : tensor<3x2xf32>
}
