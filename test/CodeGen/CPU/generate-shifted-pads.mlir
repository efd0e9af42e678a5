// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-cpu | FileCheck %s

module attributes {exg.target = #exg.target<triple = "x86_64-linux-gnu", features = "+avx512f">} {
  // Both neighbours come from one vector, which starts a cache line, and an element on either side.
  // CHECK-LABEL: @difference
  // CHECK:         scf.for
  // CHECK:           %[[MIDDLE:.*]] = vector.load {{.*}} vector<64xf32>
  // CHECK-NOT:       vector.load
  // CHECK-DAG:       vector.shuffle %[[MIDDLE]], %{{.*}} [127, 0, 1,
  // CHECK-DAG:       vector.shuffle %[[MIDDLE]], %{{.*}} [1, 2, 3,
  // CHECK:           vector.store
  exg.graph @difference(%x: tensor<512xf32>) -> tensor<512xf32> {
    %p = exg.pad %x low [1] high [1] : tensor<512xf32> -> tensor<514xf32>
    %a = tensor.extract_slice %p[0] [512] [1] : tensor<514xf32> to tensor<512xf32>
    %b = tensor.extract_slice %p[2] [512] [1] : tensor<514xf32> to tensor<512xf32>
    %r = arith.subf %a, %b : tensor<512xf32>
    exg.return %r : tensor<512xf32>
  }
}
