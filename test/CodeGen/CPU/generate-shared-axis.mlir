// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse --exg-bufferize --exg-generate-cpu \
// RUN:   | FileCheck %s

module attributes {exg.target = #exg.target<threads = 4>} {

// The threads share the outermost loop that divides evenly among them. Its
// bounds are then computed, and those of the others are constants.
// CHECK-LABEL: @outer_axis
// CHECK:         scf.forall
// CHECK:           scf.for %{{.+}} = %{{[0-9]+}} to
// CHECK:             scf.for %{{.+}} = %c0
exg.graph @outer_axis(%x: tensor<64x4096xf32>, %y: tensor<4096xf32>) -> tensor<64x4096xf32> {
  %r = exg.elementwise add %x, %y : tensor<64x4096xf32>, tensor<4096xf32> -> tensor<64x4096xf32>
  exg.return %r : tensor<64x4096xf32>
}

// Two rows would leave two threads idle.
// CHECK-LABEL: @inner_axis
// CHECK:         scf.forall
// CHECK:           scf.for %{{.+}} = %c0 to %c2 step
// CHECK:             scf.for %{{.+}} = %{{[0-9]+}} to
exg.graph @inner_axis(%x: tensor<2x131072xf32>, %y: tensor<131072xf32>) -> tensor<2x131072xf32> {
  %r = exg.elementwise add %x, %y : tensor<2x131072xf32>, tensor<131072xf32> -> tensor<2x131072xf32>
  exg.return %r : tensor<2x131072xf32>
}

// There are no more tasks than tiles.
// CHECK-LABEL: @few_tiles
// CHECK:         scf.forall (%{{.+}}) in (3)
exg.graph @few_tiles(%x: tensor<3x1048576xf32>) -> tensor<3xf32> {
  %r = exg.reduce max %x axes [1] : tensor<3x1048576xf32> -> tensor<3xf32>
  exg.return %r : tensor<3xf32>
}

// A reduction is never split.
// CHECK-LABEL: @one_result
// CHECK-NOT:     scf.forall
exg.graph @one_result(%x: tensor<4194304xf32>) -> tensor<f32> {
  %r = exg.reduce max %x axes [0] : tensor<4194304xf32> -> tensor<f32>
  exg.return %r : tensor<f32>
}

// Each task has a row of padding on its own stack.
// CHECK-LABEL: @padding_row
// CHECK-NOT:     memref.alloca
// CHECK:         scf.forall
// CHECK:           memref.alloca() : memref<2x64xf32>
exg.graph @padding_row(%x: tensor<1x4096x64xf32>) -> tensor<1x4096x64xf32> {
  %r = exg.pool max %x window [3] low [1] high [1] : tensor<1x4096x64xf32> -> tensor<1x4096x64xf32>
  exg.return %r : tensor<1x4096x64xf32>
}

}
