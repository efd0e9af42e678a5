// RUN: exg-opt %s --linalg-generalize-named-ops --exg-assign-layouts=scratch-budget=0 \
// RUN:   --split-input-file | FileCheck %s

// Constants are packed now, and so cost no scratch.
// CHECK:      (d1 floordiv [[#WIDTH:]], d2,
// CHECK-SAME: d1 mod [[#WIDTH]])
// CHECK:      @matmul
// CHECK-NEXT:   %[[W:.+]] = arith.constant {{.*}} : tensor<[[#]]x2x[[#WIDTH]]xi32>
// CHECK-NEXT:   linalg.generic {{.*}} ins(%{{.+}}, %[[W]] :
exg.graph @matmul(%x: tensor<6x2xi32>, %init: tensor<6x9xi32>) -> tensor<6x9xi32> {
  %w = arith.constant dense<[[1, 2, 3, 4, 5, 6, 7, 8, 9],
                             [9, 8, 7, 6, 5, 4, 3, 2, 1]]> : tensor<2x9xi32>
  %r = linalg.matmul ins(%x, %w : tensor<6x2xi32>, tensor<2x9xi32>)
                     outs(%init : tensor<6x9xi32>) -> tensor<6x9xi32>
  exg.return %r : tensor<6x9xi32>
}

// -----

// The dimension that counts the filters moves innermost, and the bytes with it.
// CHECK-LABEL: @convolution
// CHECK-NEXT:    arith.constant dense_resource<[[NAME:.+]]> : tensor<1x1x1x3x2xi8>
// CHECK:         [[NAME]]: "0x{{[0-9A-F]+}}010402050306"
exg.graph @convolution(%x: tensor<1x4x4x3xi8>, %init: tensor<1x4x4x2xi8>)
    -> tensor<1x4x4x2xi8> {
  %w = arith.constant dense<[[[[1, 2, 3]]], [[[4, 5, 6]]]]> : tensor<2x1x1x3xi8>
  %r = linalg.conv_2d_nhwc_fhwc ins(%x, %w : tensor<1x4x4x3xi8>, tensor<2x1x1x3xi8>)
      outs(%init : tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  exg.return %r : tensor<1x4x4x2xi8>
}

// -----

!Sums = tensor<6x9xi32>
!Weights = tensor<2x9xi32>

// Weights that are constant at every call are packed in the caller.
// CHECK-LABEL: private @layer
// CHECK-SAME:    %[[W:[^:]+]]: tensor<[[#]]x2x[[#]]xi32>)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%{{.+}}, %[[W]] :
// CHECK-LABEL: @through_call
// CHECK-NEXT:    %[[W:.+]] = arith.constant {{.*}} : tensor<[[#]]x2x[[#]]xi32>
// CHECK-NEXT:    exg.call @layer(%{{.+}}, %{{.+}}, %[[W]])
exg.graph private @layer(%w: !Weights, %x: tensor<6x2xi32>, %init: !Sums) -> !Sums {
  %r = linalg.matmul ins(%x, %w : tensor<6x2xi32>, !Weights)
                     outs(%init : !Sums) -> !Sums
  exg.return %r : !Sums
}
exg.graph @through_call(%x: tensor<6x2xi32>, %init: !Sums) -> !Sums {
  %w = arith.constant dense<[[1, 2, 3, 4, 5, 6, 7, 8, 9],
                             [9, 8, 7, 6, 5, 4, 3, 2, 1]]> : !Weights
  %r = exg.call @layer(%w, %x, %init) : (!Weights, tensor<6x2xi32>, !Sums) -> !Sums
  exg.return %r : !Sums
}

// -----

// A uniform constant occupies no memory, so there is nothing to pack.
// CHECK-LABEL: @uniform_weights
// CHECK-NEXT:    arith.constant dense<3> : tensor<2x9xi32>
// CHECK-NEXT:    linalg.generic
exg.graph @uniform_weights(%x: tensor<6x2xi32>, %init: tensor<6x9xi32>)
    -> tensor<6x9xi32> {
  %w = arith.constant dense<3> : tensor<2x9xi32>
  %r = linalg.matmul ins(%x, %w : tensor<6x2xi32>, tensor<2x9xi32>)
                     outs(%init : tensor<6x9xi32>) -> tensor<6x9xi32>
  exg.return %r : tensor<6x9xi32>
}

// -----

// Transposes of constants fold, whoever reads them.
// CHECK-LABEL: @transposed_constant
// CHECK-NEXT:    %[[C:.+]] = arith.constant dense_resource<[[NAME:.+]]> : tensor<3x2xi8>
// CHECK-NEXT:    exg.return %[[C]]
// CHECK:         [[NAME]]: "0x{{[0-9A-F]+}}010402050306"
exg.graph @transposed_constant() -> tensor<3x2xi8> {
  %c = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %e = tensor.empty() : tensor<3x2xi8>
  %t = linalg.transpose ins(%c : tensor<2x3xi8>) outs(%e : tensor<3x2xi8>)
      permutation = [1, 0]
  exg.return %t : tensor<3x2xi8>
}
