// RUN: exg-opt %s --exg-import --exg-expand-sequences --exg-check-extents --exg-set-target=cpu=sm_80 --exg-fuse \
// RUN:   --exg-bufferize --exg-generate-gpu | FileCheck %s

// The host sizes the grid, up to a limit. The blocks stride over the elements.
// CHECK-LABEL: exg.graph @elementwise(
// CHECK:         %[[BLOCKS:.+]] = arith.min{{[su]}}i
// CHECK:         gpu.launch blocks({{[^)]+}}) in (%{{[a-z0-9]+}} = %[[BLOCKS]],
// CHECK:           scf.for %{{.+}} = %{{.+}} to %arg{{[0-9]+}} step %c[[#]]
// CHECK:             scf.if
// CHECK:               memref.store
exg.graph @elementwise(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.mulf %x, %x : tensor<?xf32>
  exg.return %r : tensor<?xf32>
}
