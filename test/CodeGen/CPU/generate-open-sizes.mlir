// RUN: exg-opt %s --exg-import --exg-expand-sequences --exg-check-extents --exg-set-target=threads=2 --exg-simplify \
// RUN:   --exg-fuse --exg-bufferize --exg-generate-cpu | FileCheck %s

// Whole vectors come first, and then one with a mask. The call counts the tasks.
// CHECK-LABEL: exg.graph @elementwise(
// CHECK:         scf.forall (%{{.+}}) in (%arg{{[0-9]+}})
// CHECK:           vector.load
// CHECK:           vector.store
// CHECK:           %[[MASK:.+]] = vector.create_mask
// CHECK:           vector.maskedload %{{.+}}, %[[MASK]]
// CHECK:           vector.maskedstore %{{.+}}, %[[MASK]]
exg.graph @elementwise(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.mulf %x, %x : tensor<?xf32>
  exg.return %r : tensor<?xf32>
}

// There are register tiles of six rows, of three, and of one.
// CHECK-LABEL: exg.graph @product(
// CHECK:         scf.for {{.*}} -> (vector<8xf32>{{(, vector<8xf32>){5}\)}}
// CHECK:         scf.for {{.*}} -> (vector<8xf32>, vector<8xf32>, vector<8xf32>)
// CHECK:         scf.for {{.*}} -> (vector<8xf32>)
exg.graph @product(%x: tensor<?x64xf32>, %w: tensor<64x8xf32>) -> tensor<?x8xf32> {
  %r = exg.matmul %x, %w : tensor<?x64xf32>, tensor<64x8xf32> -> tensor<?x8xf32>
  exg.return %r : tensor<?x8xf32>
}
