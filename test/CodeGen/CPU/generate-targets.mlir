// DEFINE: %{generate} = exg-opt --exg-expand-sequences --exg-fuse --exg-bufferize \
// DEFINE:   --exg-generate-cpu
// RUN: sed 's/TARGET//' %s | %{generate} | FileCheck %s -DTILE=8 -DPAIR=8 -DMATH=8
// RUN: sed 's/TARGET/features = "+avx2,-avx512f"/' %s | %{generate} \
// RUN:   | FileCheck %s -DTILE=16 -DPAIR=16 -DMATH=16
// RUN: sed 's/TARGET/features = "+avx2,+avx512f"/' %s | %{generate} \
// RUN:   | FileCheck %s -DTILE=64 -DPAIR=32 -DMATH=64
// RUN: sed 's/TARGET/triple = "aarch64-linux-gnu"/' %s | %{generate} \
// RUN:   | FileCheck %s -DTILE=16 -DPAIR=8 -DMATH=16

module attributes {exg.target = #exg.target<TARGET>} {

// Six rows of sums fill three quarters of the registers, and are stored only
// after the reduction.
// CHECK-LABEL:   @register_tile
// CHECK:           %[[SUMS:.+]]:6 = scf.for {{.*}} -> (vector<[[TILE]]xf32>,
// CHECK-NOT:         vector.store
// CHECK:             scf.yield
// CHECK-COUNT-6: vector.store %[[SUMS]]#
exg.graph @register_tile(%x: tensor<12x32xf32>, %w: tensor<32x128xf32>,
                         %init: tensor<12x128xf32>) -> tensor<12x128xf32> {
  %r = linalg.matmul ins(%x, %w : tensor<12x32xf32>, tensor<32x128xf32>)
                     outs(%init : tensor<12x128xf32>) -> tensor<12x128xf32>
  exg.return %r : tensor<12x128xf32>
}

// An elementwise trip works on two registers.
// CHECK-LABEL: @elementwise
// CHECK:         scf.for
// CHECK:           arith.negf %{{.+}} : vector<[[PAIR]]xf32>
exg.graph @elementwise(%x: tensor<256xf32>) -> tensor<256xf32> {
  %r = arith.negf %x : tensor<256xf32>
  exg.return %r : tensor<256xf32>
}

// The long chain of a function gets four, where registers are many.
// CHECK-LABEL: @function
// CHECK:         math.exp %{{.+}} : vector<[[MATH]]xf32>
exg.graph @function(%x: tensor<256xf32>) -> tensor<256xf32> {
  %r = math.exp %x : tensor<256xf32>
  exg.return %r : tensor<256xf32>
}

}
