// DEFINE: %{kernels} = exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse=copy-pads
// RUN: %{kernels} --exg-stream | FileCheck %s
// RUN: %{kernels} --exg-stream=budget=100000 | FileCheck %s --check-prefix=AMPLE

// AMPLE-NOT: exg.for

// The pool needs three rows, and runs in every other trip.
// CHECK-LABEL: @window
// CHECK:         exg.for {{.*}} carry {{.*}} : tensor<1x16x4x8xf32>, tensor<1x3x9x8xf32> {
// CHECK:           exg.if
// CHECK:             %[[ROW:.*]] = exg.kernel {{.*}} outs(%{{.*}} : tensor<1x1x9x8xf32>) {{.*}}exg.band = array<i64: 1, 1>
// CHECK:             %[[PLACE:.*]] = arith.remui %{{.*}}, %c3
// CHECK:             tensor.insert_slice %[[ROW]] into %{{.*}}[0, %[[PLACE]], 0, 0]
// CHECK:           arith.remui %{{.*}}, %c2
// CHECK:           exg.if
// CHECK:             exg.kernel ins(%{{.*}} : tensor<1x3x9x8xf32>, index) outs(%{{.*}} : tensor<1x1x4x8xf32>)
// CHECK-NEXT:        ^bb0(%{{.*}}: tensor<1x33x9x8xf32>, %{{.*}}: index):
exg.graph @window(%x: tensor<1x33x9x8xf32>) -> tensor<1x16x4x8xf32> {
  %a = math.exp %x : tensor<1x33x9x8xf32>
  %b = exg.pool max %a window [3, 3] strides [2, 2] dilations [1, 1] low [0, 0] high [0, 0]
      : tensor<1x33x9x8xf32> -> tensor<1x16x4x8xf32>
  exg.return %b : tensor<1x16x4x8xf32>
}

// The slices move into the kernel, where the rows still have their numbers.
// CHECK-LABEL: @slices
// CHECK:         exg.for {{.*}} : tensor<60x8xf32>, tensor<6x8xf32> {
// CHECK:           exg.kernel ins(%{{.*}} : tensor<6x8xf32>, tensor<6x8xf32>, index)
// CHECK:             tensor.extract_slice %{{.*}}[4, 0] [60, 8]
exg.graph @slices(%x: tensor<64x8xf32>) -> tensor<60x8xf32> {
  %a = math.exp %x : tensor<64x8xf32>
  %early = tensor.extract_slice %a[0, 0] [60, 8] [1, 1] : tensor<64x8xf32> to tensor<60x8xf32>
  %late = tensor.extract_slice %a[4, 0] [60, 8] [1, 1] : tensor<64x8xf32> to tensor<60x8xf32>
  %r = arith.subf %late, %early : tensor<60x8xf32>
  exg.return %r : tensor<60x8xf32>
}

// The loop carries the sums, and what follows them runs after it.
// CHECK-LABEL: @final_sum
// CHECK:         %[[SUMS:.*]]:2 = exg.for {{.*}} : tensor<8xi32>, tensor<4x8xi32> {
// CHECK:           exg.kernel {{.*}} in_place [{{.*}}] {{.*}}exg.band = array<i64: 1, 2>
// CHECK:         exg.kernel ins(%[[SUMS]]#0 : tensor<8xi32>)
// CHECK:           arith.muli
exg.graph @final_sum(%x: tensor<64x8xi32>) -> tensor<8xi32> {
  %a = math.ctpop %x : tensor<64x8xi32>
  %early = tensor.extract_slice %a[0, 0] [62, 8] [1, 1] : tensor<64x8xi32> to tensor<62x8xi32>
  %late = tensor.extract_slice %a[2, 0] [62, 8] [1, 1] : tensor<64x8xi32> to tensor<62x8xi32>
  %b = arith.xori %late, %early : tensor<62x8xi32>
  %sums = exg.reduce sum %b axes [0] : tensor<62x8xi32> -> tensor<8xi32>
  %r = arith.muli %sums, %sums : tensor<8xi32>
  exg.return %r : tensor<8xi32>
}

// CHECK-LABEL: @needed_whole
// CHECK-NOT:     exg.for
exg.graph @needed_whole(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %a = math.exp %x : tensor<64x64xf32>
  %r = exg.matmul %a, %a : tensor<64x64xf32>, tensor<64x64xf32> -> tensor<64x64xf32>
  exg.return %r : tensor<64x64xf32>
}
