// Each of these producers must get a kernel of its own.

// RUN: exg-opt %s --exg-expand-sequences --exg-fuse | FileCheck %s

!Row = tensor<8xf32>
!Matrix = tensor<8x8xf32>

// CHECK-LABEL: @two_readers
// CHECK:         %[[A:.+]] = exg.kernel
// CHECK:           math.exp
// CHECK:         exg.kernel ins(%[[A]] :
// CHECK:         exg.kernel ins(%[[A]] :
exg.graph @two_readers(%x: !Row) -> (!Row, !Row) {
  %a = math.exp %x : !Row
  %b = math.tanh %a : !Row
  %c = math.sin %a : !Row
  exg.return %b, %c : !Row, !Row
}

// One kernel reads each element at two places.
// CHECK-LABEL: @two_accesses
// CHECK:         %[[A:.+]] = exg.kernel
// CHECK:           math.exp
// CHECK:         exg.kernel ins(%[[A]] :
// CHECK-NOT:       math.exp
exg.graph @two_accesses(%x: !Matrix) -> !Matrix {
  %a = math.exp %x : !Matrix
  %t = exg.transpose %a [1, 0] : !Matrix -> !Matrix
  %r = arith.addf %a, %t : !Matrix
  exg.return %r : !Matrix
}

// CHECK-LABEL: @read_by_a_broadcast
// CHECK:         %[[A:.+]] = exg.kernel
// CHECK:           math.exp
// CHECK:         exg.kernel ins({{.*}}%[[A]]
// CHECK-NOT:       math.exp
exg.graph @read_by_a_broadcast(%x: !Row, %y: !Matrix) -> !Matrix {
  %a = math.exp %x : !Row
  %r = exg.elementwise add %a, %y : !Row, !Matrix -> !Matrix
  exg.return %r : !Matrix
}

// A body may extract any element.
// CHECK-LABEL: @table_of_a_gather
// CHECK:         %[[A:.+]] = exg.kernel
// CHECK:           math.exp
// CHECK:         exg.kernel ins(%[[A]] :
// CHECK:           tensor.extract
exg.graph @table_of_a_gather(%x: !Row) -> !Row {
  %a = math.exp %x : !Row
  %r = tensor.generate {
  ^bb0(%i: index):
    %e = tensor.extract %a[%i] : !Row
    tensor.yield %e : f32
  } : !Row
  exg.return %r : !Row
}

// A pad joins its reader, but loads its source.
// CHECK-LABEL: @source_of_a_pad
// CHECK:         %[[A:.+]] = exg.kernel
// CHECK:           math.exp
// CHECK:         exg.kernel ins(%[[A]] :
// CHECK:           tensor.pad
// CHECK-NOT:     exg.kernel
// CHECK:           math.tanh
exg.graph @source_of_a_pad(%x: tensor<6xf32>) -> !Row {
  %a = math.exp %x : tensor<6xf32>
  %p = exg.pad %a low [1] high [1] : tensor<6xf32> -> !Row
  %r = math.tanh %p : !Row
  exg.return %r : !Row
}

// CHECK-LABEL: @nofold
// CHECK:         %[[P:.+]] = exg.kernel {{.*}} copy "a tensor is padded"
// CHECK:         exg.kernel ins(%[[P]] :
exg.graph @nofold(%x: tensor<6xf32>, %v: f32) -> !Row {
  %p = tensor.pad %x nofold low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<6xf32> to !Row
  %r = math.tanh %p : !Row
  exg.return %r : !Row
}

// The last dimension is padded, so each of the window's reads would be tested.
// CHECK-LABEL: @pad_without_rows
// CHECK:         %[[P:.+]] = exg.kernel {{.*}} copy "a tensor is padded"
// CHECK:         exg.kernel ins(%[[P]] :
// CHECK:           "reduction"
exg.graph @pad_without_rows(%x: tensor<1x8x2xf32>) -> tensor<1x6x4xf32> {
  %p = exg.pad %x low [0, 0, 1] high [0, 0, 1] : tensor<1x8x2xf32> -> tensor<1x8x4xf32>
  %r = exg.pool max %p window [3] : tensor<1x8x4xf32> -> tensor<1x6x4xf32>
  exg.return %r : tensor<1x6x4xf32>
}

// The indices of a collapse need divisions.
// CHECK-LABEL: @behind_a_collapse
// CHECK:         %[[A:.+]] = exg.kernel
// CHECK:         %[[FLAT:.+]] = tensor.collapse_shape %[[A]]
// CHECK:         exg.kernel ins(%[[FLAT]] :
exg.graph @behind_a_collapse(%x: !Matrix) -> tensor<64xf32> {
  %a = math.exp %x : !Matrix
  %flat = tensor.collapse_shape %a [[0, 1]] : !Matrix into tensor<64xf32>
  %r = math.tanh %flat : tensor<64xf32>
  exg.return %r : tensor<64xf32>
}

// A reduction joins only a reader that takes all of its result.
// CHECK-LABEL: @part_of_a_reduction
// CHECK:         %[[SUMS:.+]] = exg.kernel
// CHECK:           "reduction"
// CHECK:         %[[PART:.+]] = tensor.extract_slice %[[SUMS]]
// CHECK:         exg.kernel ins(%[[PART]] :
exg.graph @part_of_a_reduction(%x: !Matrix) -> tensor<4xf32> {
  %sums = exg.reduce sum %x axes [1] : !Matrix -> !Row
  %part = tensor.extract_slice %sums[2] [4] [1] : !Row to tensor<4xf32>
  %r = math.tanh %part : tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// Of two reductions side by side, one joins their reader.
// CHECK-LABEL: @second_reduction
// CHECK:         %[[FIRST:.+]] = exg.kernel
// CHECK:           "reduction"
// CHECK:         exg.kernel ins({{.*}}%[[FIRST]]
// CHECK:           "reduction"
// CHECK-NOT:     exg.kernel
// CHECK:           arith.subf
exg.graph @second_reduction(%x: !Matrix) -> !Row {
  %a = exg.reduce sum %x axes [0] : !Matrix -> !Row
  %b = exg.reduce sum %x axes [1] : !Matrix -> !Row
  %r = arith.subf %a, %b : !Row
  exg.return %r : !Row
}

#same = affine_map<(i) -> (i)>

// CHECK-LABEL: @two_results
// CHECK:         %[[BOTH:.+]]:2 = exg.kernel
// CHECK:         exg.kernel ins(%[[BOTH]]#0, %[[BOTH]]#1 :
exg.graph @two_results(%x: !Row) -> !Row {
  %both:2 = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel"]}
      ins(%x : !Row) outs(%x, %x : !Row, !Row) {
  ^bb0(%a: f32, %b: f32, %c: f32):
    %sine = math.sin %a : f32
    %cosine = math.cos %a : f32
    linalg.yield %sine, %cosine : f32, f32
  } -> (!Row, !Row)
  %r = arith.addf %both#0, %both#1 : !Row
  exg.return %r : !Row
}

// A generic that writes only a diagonal is no loop nest. It stays alone, and
// even a uniform operand is stored for it.
// CHECK-LABEL: @irregular
// CHECK:         %[[ZEROS:.+]] = arith.constant dense<0.000000e+00>
// CHECK:         %[[A:.+]] = exg.kernel
// CHECK:           math.exp
// CHECK:         %[[D:.+]] = exg.kernel ins(%[[A]], %[[ZEROS]] :
// CHECK:         exg.kernel ins(%[[D]] :
exg.graph @irregular(%x: !Row) -> !Matrix {
  %zeros = arith.constant dense<0.0> : !Matrix
  %a = math.exp %x : !Row
  %d = linalg.generic {indexing_maps = [#same, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%a : !Row) outs(%zeros : !Matrix) {
  ^bb0(%e: f32, %old: f32):
    linalg.yield %e : f32
  } -> !Matrix
  %r = math.tanh %d : !Matrix
  exg.return %r : !Matrix
}
