// DEFINE: %{generate} = exg-opt --exg-expand-sequences --exg-simplify --exg-fuse \
// DEFINE:   --exg-bufferize --exg-generate-cpu
// RUN: sed 's/CACHE/1000/' %s | %{generate} | FileCheck %s
// RUN: sed 's/CACHE/1000000/' %s | %{generate} | FileCheck %s --check-prefix=CACHED

// Weights that fit the target's cache are never fetched ahead.
// CACHED:     exg.graph
// CACHED-NOT: memref.prefetch

module attributes {exg.target = #exg.target<features = "+avx2,-avx512f", l2_cache = CACHE>} {

// CHECK-LABEL: @several_tiles_of_rows
// CHECK:         memref.prefetch
exg.graph @several_tiles_of_rows(%x: tensor<36x64xf32>, %w: tensor<4x64x16xf32>) -> tensor<36x64xf32> {
  %zeros = arith.constant dense<0.0> : tensor<36x64xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j floordiv 16, k, j mod 16)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<36x64xf32>, tensor<4x64x16xf32>) outs(%zeros : tensor<36x64xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<36x64xf32>
  exg.return %r : tensor<36x64xf32>
}

// The weights are then one steady stream, which the processor fetches by itself.
// CHECK-LABEL: @one_tile_of_rows
// CHECK:         %{{.+}}:6 = scf.for
// CHECK-NOT:       memref.prefetch
exg.graph @one_tile_of_rows(%x: tensor<6x64xf32>, %w: tensor<4x64x16xf32>) -> tensor<6x64xf32> {
  %zeros = arith.constant dense<0.0> : tensor<6x64xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j floordiv 16, k, j mod 16)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<6x64xf32>, tensor<4x64x16xf32>) outs(%zeros : tensor<6x64xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<6x64xf32>
  exg.return %r : tensor<6x64xf32>
}

}
