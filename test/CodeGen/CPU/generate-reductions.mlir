// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-cpu | FileCheck %s

module attributes {exg.target = #exg.target<features = "+avx2,-avx512f">} {

// Eight rows merge their lanes in seven pairs of shuffles, and what follows
// works on a vector. The ninth row is summed alone, in the same order.
// CHECK-LABEL:    @shared_sums
// CHECK:            %{{.+}}:8 = scf.for {{.*}} -> (vector<8xf32>,
// CHECK-COUNT-14:   vector.shuffle
// CHECK-NOT:        vector.{{shuffle|extract}}
// CHECK:            math.exp %{{.+}} : vector<8xf32>
// CHECK-COUNT-3:    vector.shuffle
// CHECK:            math.exp %{{.+}} : f32
exg.graph @shared_sums(%x: tensor<9x128xf32>) -> tensor<9xf32> {
  %sums = exg.reduce sum %x axes [1] : tensor<9x128xf32> -> tensor<9xf32>
  %r = math.exp %sums : tensor<9xf32>
  exg.return %r : tensor<9xf32>
}

// Seven rows do not fill a register, so each takes four for its partial sums.
// CHECK-LABEL: @few_rows
// CHECK:         scf.for {{.*}} -> (vector<32xf32>)
// CHECK-NOT:     vector.shuffle
// CHECK:         vector.reduction <add>
exg.graph @few_rows(%x: tensor<7x512xf32>) -> tensor<7xf32> {
  %r = exg.reduce sum %x axes [1] : tensor<7x512xf32> -> tensor<7xf32>
  exg.return %r : tensor<7xf32>
}

// CHECK-LABEL:   @unrolled
// CHECK-NOT:       scf.for
// CHECK-COUNT-7:   arith.addf
// CHECK-NOT:       arith.addf
exg.graph @unrolled(%x: tensor<7x32xf32>) -> tensor<32xf32> {
  %r = exg.reduce sum %x axes [0] : tensor<7x32xf32> -> tensor<32xf32>
  exg.return %r : tensor<32xf32>
}

// CHECK-LABEL: @too_long_to_unroll
// CHECK:         scf.for
// CHECK:           arith.addf
// CHECK-NOT:       arith.addf
exg.graph @too_long_to_unroll(%x: tensor<8x32xf32>) -> tensor<32xf32> {
  %r = exg.reduce sum %x axes [0] : tensor<8x32xf32> -> tensor<32xf32>
  exg.return %r : tensor<32xf32>
}

// Four narrow rows at a time hide the latency of a sum: nine are 3 + 3 + 3.
// CHECK-LABEL: @balanced_rows
// CHECK:         %{{.+}}:3 = scf.for
// CHECK-NOT:     scf.for
exg.graph @balanced_rows(%x: tensor<9x20x8xf32>) -> tensor<9x8xf32> {
  %r = exg.reduce sum %x axes [1] : tensor<9x20x8xf32> -> tensor<9x8xf32>
  exg.return %r : tensor<9x8xf32>
}

}
