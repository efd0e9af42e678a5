// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse --exg-bufferize --exg-generate-cpu \
// RUN:   | FileCheck %s

module attributes {exg.target = #exg.target<features = "+avx2,-avx512f">} {

// The widest type of a kernel sets the number of lanes.
// CHECK-LABEL: @bytes
// CHECK:         arith.addi %{{.+}} : vector<[[#LANES:]]xi8>
exg.graph @bytes(%x: tensor<512xi8>) -> tensor<512xi8> {
  %r = arith.addi %x, %x : tensor<512xi8>
  exg.return %r : tensor<512xi8>
}

// CHECK-LABEL: @widened_bytes
// CHECK:         arith.extsi %{{.+}} : vector<[[#div(LANES, 8)]]xi8>
exg.graph @widened_bytes(%x: tensor<512xi8>) -> tensor<512xi64> {
  %r = arith.extsi %x : tensor<512xi8> to tensor<512xi64>
  exg.return %r : tensor<512xi64>
}

// Too narrow for a square, two inputs outweigh one result, so the lanes follow the inputs.
// CHECK-LABEL: @lanes_follow_most_accesses
// CHECK:         vector.load
// CHECK:         vector.load
// CHECK:         arith.addf %{{.+}} : vector<
// CHECK-NOT:     vector.store
exg.graph @lanes_follow_most_accesses(%x: tensor<3x32xf32>, %y: tensor<3x32xf32>)
    -> tensor<32x3xf32> {
  %sum = arith.addf %x, %y : tensor<3x32xf32>
  %r = exg.transpose %sum [1, 0] : tensor<3x32xf32> -> tensor<32x3xf32>
  exg.return %r : tensor<32x3xf32>
}

// A square of 8x8 is transposed in registers, in three rounds.
// CHECK-LABEL:    @transpose
// CHECK-COUNT-8:    vector.load
// CHECK-COUNT-24:   vector.shuffle
// CHECK-COUNT-8:    vector.store
exg.graph @transpose(%x: tensor<64x32xf32>) -> tensor<32x64xf32> {
  %r = exg.transpose %x [1, 0] : tensor<64x32xf32> -> tensor<32x64xf32>
  exg.return %r : tensor<32x64xf32>
}

// Every other element comes from two vectors, of which the second ends at the last one.
// CHECK-LABEL: @strided
// CHECK-COUNT-2: vector.load
// CHECK:         vector.shuffle {{.*}} [0, 1, 2, 3, 9, 11, 13, 15]
exg.graph @strided(%x: tensor<15xf32>) -> tensor<8xf32> {
  %even = tensor.extract_slice %x[0] [8] [2] : tensor<15xf32> to tensor<8xf32>
  %r = arith.negf %even : tensor<8xf32>
  exg.return %r : tensor<8xf32>
}

// Eight pixels of a depthwise convolution share the ten that they read.
// CHECK-LABEL:    @window
// CHECK-COUNT-13:   vector.load
// CHECK-NOT:        vector.load
// CHECK-COUNT-8:    vector.store
exg.graph @window(%x: tensor<10x8xf32>, %w: tensor<3x8xf32>) -> tensor<8x8xf32> {
  %zeros = arith.constant dense<0.0> : tensor<8x8xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(p, c, k) -> (p + k, c)>, affine_map<(p, c, k) -> (k, c)>,
                                        affine_map<(p, c, k) -> (p, c)>],
                       iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<10x8xf32>, tensor<3x8xf32>) outs(%zeros : tensor<8x8xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %term = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<8x8xf32>
  exg.return %r : tensor<8x8xf32>
}

// An element that all lanes share is loaded once.
// CHECK-LABEL: @shared_element
// CHECK:         %[[E:.+]] = memref.load
// CHECK:         vector.broadcast %[[E]]
exg.graph @shared_element(%x: tensor<4x64xf32>, %y: tensor<4x1xf32>) -> tensor<4x64xf32> {
  %r = exg.elementwise mul %x, %y : tensor<4x64xf32>, tensor<4x1xf32> -> tensor<4x64xf32>
  exg.return %r : tensor<4x64xf32>
}

// CHECK-LABEL: @one_element
// CHECK-NOT:     {{scf.for|vector}}
// CHECK:         memref.store
exg.graph @one_element(%x: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %r = math.exp %x : tensor<1x1xf32>
  exg.return %r : tensor<1x1xf32>
}

// The lanes are combined by the reduction's own op.
// CHECK-LABEL: @maximum
// CHECK:         arith.constant 0xFF800000
// CHECK:         vector.reduction <maximumf>
exg.graph @maximum(%x: tensor<1024xf32>) -> tensor<f32> {
  %r = exg.reduce max %x axes [0] : tensor<1024xf32> -> tensor<f32>
  exg.return %r : tensor<f32>
}

// The last terms are filled up with the neutral element, and join the others
// ahead of the one sum across the lanes.
// CHECK-LABEL: @last_terms
// CHECK:         %[[MOST:.+]] = scf.for
// CHECK:         vector.load {{.*}} vector<3xf32>
// CHECK:         %[[REST:.+]] = vector.shuffle {{.*}} [0, 1, 2, 3, 3,
// CHECK:         %[[ALL:.+]] = arith.addf %[[MOST]], %[[REST]]
// CHECK:         vector.reduction <add>, %[[ALL]]
// CHECK-NOT:     vector.reduction
exg.graph @last_terms(%x: tensor<1027xf32>) -> tensor<f32> {
  %r = exg.reduce sum %x axes [0] : tensor<1027xf32> -> tensor<f32>
  exg.return %r : tensor<f32>
}

// Three rows are left over. Each is summed apart, and they make a vector again.
// CHECK-LABEL:   @last_rows
// CHECK-COUNT-3:   vector.extract %{{.+}}[0] : f32 from vector<8xf32>
// CHECK:           vector.from_elements {{.*}} : vector<3xf32>
exg.graph @last_rows(%x: tensor<11x128xf32>) -> tensor<11xf32> {
  %r = exg.reduce sum %x axes [1] : tensor<11x128xf32> -> tensor<11xf32>
  exg.return %r : tensor<11xf32>
}

// Long rows share no sum across the lanes unless there are many.
// CHECK-LABEL: @long_rows
// CHECK-NOT:     vector.shuffle
// CHECK:         vector.reduction <add>
exg.graph @long_rows(%x: tensor<8x4096xf32>) -> tensor<8xf32> {
  %r = exg.reduce sum %x axes [1] : tensor<8x4096xf32> -> tensor<8xf32>
  exg.return %r : tensor<8xf32>
}

// A reduction with two accumulators keeps its order, so each lane takes a row.
// CHECK-LABEL: @two_accumulators
// CHECK:         scf.for {{.*}} -> (vector<8xf32>, vector<8xi{{.+}}>)
// CHECK-NOT:     vector.reduction
exg.graph @two_accumulators(%x: tensor<8x64xf32>, %best: tensor<8xf32>, %count: tensor<8xi32>)
    -> (tensor<8xf32>, tensor<8xi32>) {
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<8x64xf32>) outs(%best, %count : tensor<8xf32>, tensor<8xi32>) {
  ^bb0(%e: f32, %most: f32, %records: i32):
    %larger = arith.cmpf ogt, %e, %most : f32
    %step = arith.extui %larger : i1 to i32
    %a = arith.maximumf %e, %most : f32
    %b = arith.addi %records, %step : i32
    linalg.yield %a, %b : f32, i32
  } -> (tensor<8xf32>, tensor<8xi32>)
  exg.return %r#0, %r#1 : tensor<8xf32>, tensor<8xi32>
}

}
