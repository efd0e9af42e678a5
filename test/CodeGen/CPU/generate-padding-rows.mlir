// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-cpu \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc

// Outside the image, a window reads a row of padding from the stack.
// CHECK-LABEL: @convolution
// CHECK:         memref.alloca() : memref<16x8xf32>
// CHECK:         arith.select {{.*}} : memref<?xf32, strided<[1], offset: ?>>
exg.graph @convolution(%x: tensor<1x6x6x8xf32>, %w: tensor<8x3x3x8xf32>) -> tensor<1x6x6x8xf32> {
  %r = exg.conv %x, %w low [1, 1] high [1, 1]
      : (tensor<1x6x6x8xf32>, tensor<8x3x3x8xf32>) -> (tensor<1x6x6x8xf32>)
  exg.return %r : tensor<1x6x6x8xf32>
}

// The row may take up to 4096 bytes.
// CHECK-LABEL: @longest_row
// CHECK:         memref.alloca() : memref<1x1024xf32>
exg.graph @longest_row(%x: tensor<1x4x1024xf32>) -> tensor<1x4x1024xf32> {
  %r = exg.pool max %x window [3] low [1] high [1] : tensor<1x4x1024xf32> -> tensor<1x4x1024xf32>
  exg.return %r : tensor<1x4x1024xf32>
}

// Beyond that, the padded tensor is stored.
// CHECK-LABEL: @row_too_long
// CHECK:         memref.alloc() : memref<1x6x1025xf32>
exg.graph @row_too_long(%x: tensor<1x4x1025xf32>) -> tensor<1x4x1025xf32> {
  %r = exg.pool max %x window [3] low [1] high [1] : tensor<1x4x1025xf32> -> tensor<1x4x1025xf32>
  exg.return %r : tensor<1x4x1025xf32>
}
