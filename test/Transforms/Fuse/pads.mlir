// RUN: exg-opt %s --exg-expand-sequences --exg-fuse | FileCheck %s

// A pad that is stored becomes a fill and an insertion, so that its producer can
// write the middle.
// CHECK-LABEL: @split
// CHECK-NOT:     tensor.pad
// CHECK-DAG:     %[[MIDDLE:.+]] = exg.kernel ins(%arg0
// CHECK-DAG:     %[[FILL:.+]] = exg.kernel outs
// CHECK:         tensor.insert_slice %[[MIDDLE]] into %[[FILL]][1, 2] [4, 6] [1, 1]
exg.graph @split(%x: tensor<4x6xf32>) -> tensor<6x8xf32> {
  %a = math.exp %x : tensor<4x6xf32>
  %r = exg.pad %a low [1, 2] high [1, 0] : tensor<4x6xf32> -> tensor<6x8xf32>
  exg.return %r : tensor<6x8xf32>
}

// The channels are not padded, so a convolution can read the pad without storing it.
// CHECK-LABEL: @folded_into_convolution
// CHECK:         exg.kernel ins(%arg0, %arg1 :
// CHECK:           tensor.pad
// CHECK-NOT:     exg.kernel
// CHECK:         exg.return
exg.graph @folded_into_convolution(%x: tensor<1x6x6x8xf32>, %w: tensor<8x3x3x8xf32>) -> tensor<1x6x6x8xf32> {
  %r = exg.conv %x, %w low [1, 1] high [1, 1]
      : (tensor<1x6x6x8xf32>, tensor<8x3x3x8xf32>) -> (tensor<1x6x6x8xf32>)
  exg.return %r : tensor<1x6x6x8xf32>
}
