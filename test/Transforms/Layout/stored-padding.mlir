// DEFINE: %{simplify} = exg-opt %s --exg-set-target=cpu=generic --exg-expand-sequences --exg-simplify
// RUN: %{simplify} --exg-assign-layouts | FileCheck %s
// RUN: %{simplify} --exg-assign-layouts --exg-fuse --exg-bufferize | FileCheck %s --check-prefix=STORED
// RUN: %{simplify} --exg-assign-layouts=scratch-budget=3839 | FileCheck %s --check-prefix=NONE

// The padded image takes 3840 bytes.
// NONE-NOT: nofold

// CHECK-LABEL: @few_channels
// CHECK:         tensor.pad %{{.+}} nofold
// STORED:        memref.alloc() : memref<1x8x8x15xf32>
exg.graph @few_channels(%x: tensor<1x6x6x15xf32>, %w: tensor<8x3x3x15xf32>) -> tensor<1x6x6x8xf32> {
  %r = exg.conv %x, %w low [1, 1] high [1, 1]
      : (tensor<1x6x6x15xf32>, tensor<8x3x3x15xf32>) -> tensor<1x6x6x8xf32>
  exg.return %r : tensor<1x6x6x8xf32>
}

// CHECK-LABEL: @enough_channels
// CHECK:         tensor.pad %{{[^ ]+}} low
// STORED-NOT:    memref<1x8x8x16xf32>
exg.graph @enough_channels(%x: tensor<1x6x6x16xf32>, %w: tensor<8x3x3x16xf32>) -> tensor<1x6x6x8xf32> {
  %r = exg.conv %x, %w low [1, 1] high [1, 1]
      : (tensor<1x6x6x16xf32>, tensor<8x3x3x16xf32>) -> tensor<1x6x6x8xf32>
  exg.return %r : tensor<1x6x6x8xf32>
}
