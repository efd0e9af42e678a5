// RUN: exg-opt %s --exg-expand-sequences --exg-fuse | FileCheck %s

!Matrix = tensor<8x8xf32>

// Only an input that is read at the element being computed may be overwritten.
// CHECK-LABEL: @in_place
// CHECK-SAME:    (%[[X:.+]]: tensor<8x8xf32>, %[[Y:.+]]: tensor<8x8xf32>)
// CHECK:         exg.kernel ins(%[[X]], %[[Y]] : {{.*}} in_place [1] {
exg.graph @in_place(%x: !Matrix, %y: !Matrix) -> !Matrix {
  %t = linalg.transpose ins(%x : !Matrix) outs(%x : !Matrix) permutation = [1, 0]
  %r = arith.addf %y, %t : !Matrix
  exg.return %r : !Matrix
}

// CHECK-LABEL: @also_read_transposed
// CHECK-NOT:     in_place
exg.graph @also_read_transposed(%x: !Matrix) -> !Matrix {
  %t = linalg.transpose ins(%x : !Matrix) outs(%x : !Matrix) permutation = [1, 0]
  %r = arith.addf %x, %t : !Matrix
  exg.return %r : !Matrix
}

// A uniform constant moves inside, and needs no buffer.
// CHECK-LABEL: @uniform_constant
// CHECK:         exg.kernel ins(%{{.+}} : tensor<8x8xf32>) outs
// CHECK:           arith.constant dense<2.000000e+00>
exg.graph @uniform_constant(%x: !Matrix) -> !Matrix {
  %two = arith.constant dense<2.0> : !Matrix
  %r = arith.mulf %x, %two : !Matrix
  exg.return %r : !Matrix
}

// Each result gets a fill of its own instead of a copy.
// CHECK-LABEL: @refill
// CHECK:         %[[A:.+]] = exg.kernel outs
// CHECK:         %[[B:.+]] = exg.kernel outs
// CHECK:         exg.return %[[A]], %[[B]]
exg.graph @refill() -> (!Matrix, !Matrix) {
  %zero = arith.constant dense<0.0> : !Matrix
  exg.return %zero, %zero : !Matrix, !Matrix
}

// A kernel that only moves data says why.
// CHECK-LABEL: @copy_reasons
// CHECK:         copy "a tensor is transposed, broadcast or repacked"
// CHECK:         copy "a tensor is padded"
// CHECK:         copy "elements are gathered"
exg.graph @copy_reasons(%x: !Matrix, %v: f32, %ids: tensor<8xi32>)
    -> (!Matrix, tensor<9x8xf32>, !Matrix) {
  %t = linalg.transpose ins(%x : !Matrix) outs(%x : !Matrix) permutation = [1, 0]
  %p = tensor.pad %x low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : !Matrix to tensor<9x8xf32>
  %g = exg.gather %x[%ids] axis 0 : !Matrix, tensor<8xi32> -> !Matrix
  exg.return %t, %p, %g : !Matrix, tensor<9x8xf32>, !Matrix
}
