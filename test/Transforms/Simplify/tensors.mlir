// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --mlir-print-local-scope \
// RUN:   | FileCheck %s

// The reader takes the transpose into its map. Its init, which it overwrites
// unread, becomes empty.
// CHECK-LABEL: @transpose
// CHECK-SAME:    (%[[X:.+]]: tensor<2x3xf32>,
// CHECK-NEXT:    %[[EMPTY:.+]] = tensor.empty
// CHECK-NEXT:    linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>,
// CHECK-SAME:        ins(%[[X]] : tensor<2x3xf32>) outs(%[[EMPTY]] :
// CHECK-NOT:     linalg.generic
exg.graph @transpose(%x: tensor<2x3xf32>, %init: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %t = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%init : tensor<3x2xf32>)
      permutation = [1, 0]
  %r = math.exp %t : tensor<3x2xf32>
  exg.return %r : tensor<3x2xf32>
}

// CHECK-LABEL: @broadcast
// CHECK:         linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>,
// CHECK-NOT:     linalg.generic
exg.graph @broadcast(%x: tensor<2xf32>, %init: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %b = linalg.broadcast ins(%x : tensor<2xf32>) outs(%init : tensor<3x2xf32>)
      dimensions = [0]
  %r = math.exp %b : tensor<3x2xf32>
  exg.return %r : tensor<3x2xf32>
}

// Only the broadcast tells how many terms the sum has, so it stays.
// CHECK-LABEL: @broadcast_gives_extent
// CHECK-SAME:    %[[INIT:[^:]+]]: tensor<2xf32>)
// CHECK:         %[[B:.+]] = linalg.generic
// CHECK:         linalg.generic {{.*}} ins(%[[B]] : tensor<3x2xf32>) outs(%[[INIT]] :
exg.graph @broadcast_gives_extent(%x: tensor<2xf32>, %e: tensor<3x2xf32>,
                                  %init: tensor<2xf32>) -> tensor<2xf32> {
  %b = linalg.broadcast ins(%x : tensor<2xf32>) outs(%e : tensor<3x2xf32>)
      dimensions = [0]
  %r = linalg.reduce { arith.addf } ins(%b : tensor<3x2xf32>)
      outs(%init : tensor<2xf32>) dimensions = [0]
  exg.return %r : tensor<2xf32>
}

// CHECK-LABEL: @view_of_fill
// CHECK-NEXT:    tensor.empty() : tensor<2xf32>
// CHECK-NEXT:    %[[R:.+]] = linalg.generic
// CHECK:         exg.return %[[R]]
exg.graph @view_of_fill(%v: f32) -> tensor<2xf32> {
  %fill = tensor.splat %v : tensor<3x3xf32>
  %flat = tensor.collapse_shape %fill [[0, 1]] : tensor<3x3xf32> into tensor<9xf32>
  %r = tensor.extract_slice %flat[1] [2] [1] : tensor<9xf32> to tensor<2xf32>
  exg.return %r : tensor<2xf32>
}

// CHECK-LABEL: @sum_of_nothing
// CHECK-SAME:    %[[INIT:[^:]+]]: tensor<f32>)
// CHECK-NEXT:    exg.return %[[INIT]]
exg.graph @sum_of_nothing(%x: tensor<0xf32>, %init: tensor<f32>) -> tensor<f32> {
  %r = linalg.reduce { arith.addf } ins(%x : tensor<0xf32>)
      outs(%init : tensor<f32>) dimensions = [0]
  exg.return %r : tensor<f32>
}

// CHECK-LABEL: @empty_slices
// CHECK-SAME:    (%[[X:.+]]: tensor<4xf32>,
// CHECK-NEXT:    %[[EMPTY:.+]] = tensor.empty
// CHECK-NEXT:    exg.return %[[EMPTY]], %[[X]]
exg.graph @empty_slices(%x: tensor<4xf32>, %y: tensor<0xf32>)
    -> (tensor<0xf32>, tensor<4xf32>) {
  %s = tensor.extract_slice %x[2] [0] [1] : tensor<4xf32> to tensor<0xf32>
  %r = tensor.insert_slice %y into %x[1] [0] [1] : tensor<0xf32> into tensor<4xf32>
  exg.return %s, %r : tensor<0xf32>, tensor<4xf32>
}

// CHECK-LABEL: @pad_of_nothing
// CHECK-NOT:     tensor.pad
// CHECK:         linalg.generic
exg.graph @pad_of_nothing(%x: tensor<0xf32>, %v: f32) -> tensor<3xf32> {
  %r = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<0xf32> to tensor<3xf32>
  exg.return %r : tensor<3xf32>
}
