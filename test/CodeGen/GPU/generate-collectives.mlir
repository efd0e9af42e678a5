// RUN: exg-opt %s --exg-set-target=cpu=sm_80 --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-gpu \
// RUN:   | FileCheck %s --implicit-check-not=exg.scan_runs --implicit-check-not=exg.sort_runs \
// RUN:       --implicit-check-not=exg.put --implicit-check-not=atomic

// What computes the terms is fused in, and a warp scans by shuffles.
// CHECK-LABEL: @scan(
// CHECK:         gpu.launch
// CHECK-NOT:     gpu.terminator
// CHECK:           arith.muli {{.+}} : i32
// CHECK-NOT:     gpu.terminator
// CHECK:           gpu.shuffle
exg.graph @scan(%x: tensor<1x100000x1xi32>) -> tensor<1x100000x1xi32> {
  %c256 = arith.constant 256 : index
  %squares = arith.muli %x, %x : tensor<1x100000x1xi32>
  %y = exg.scan_runs %squares length %c256 : tensor<1x100000x1xi32> {
  ^bb0(%earlier: i32, %later: i32):
    %sum = arith.addi %earlier, %later : i32
    exg.yield %sum : i32
  }
  exg.return %y : tensor<1x100000x1xi32>
}

// A block sorts a run in shared memory.
// CHECK-LABEL: @sort(
// CHECK:         gpu.launch blocks({{[^)]+}}) in (%{{[a-z0-9]+}} = %c100,
// CHECK:           #gpu.address_space<workgroup>
// CHECK:           gpu.barrier
exg.graph @sort(%x: tensor<1x204800xi32>) -> tensor<1x204800xi32> {
  %y = exg.sort_runs %x : tensor<1x204800xi32> -> tensor<1x204800xi32>
  exg.return %y : tensor<1x204800xi32>
}

// The variable changes in place, by one kernel that also computes the values.
// CHECK-LABEL: @put(
// CHECK-NOT:     memref.alloc
// CHECK:         gpu.launch
// CHECK-NOT:     gpu.terminator
// CHECK:           arith.negf
// CHECK:           memref.store
// CHECK-NOT:     gpu.launch
// CHECK:         exg.return
exg.graph @put(%x: tensor<100000xf32>, %at: tensor<100000xi32>) {
  %old = exg.read @table : tensor<500000xf32>
  %values = arith.negf %x : tensor<100000xf32>
  %places = arith.index_cast %at : tensor<100000xi32> to tensor<100000xindex>
  %new = exg.put %values into %old[%places] : tensor<100000xf32> into tensor<500000xf32>[tensor<100000xindex>]
  exg.write @table, %new : tensor<500000xf32>
  exg.return
}
exg.variable @table = dense<0.0> : tensor<500000xf32>
