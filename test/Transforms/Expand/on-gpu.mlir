// RUN: exg-opt %s --exg-set-target=cpu=sm_80 --exg-expand-sequences | FileCheck %s

// CHECK-LABEL: @short_running_sum(
// CHECK:         exg.scan_runs
// CHECK-NOT:     exg.scan_runs
// CHECK:         exg.return
exg.graph @short_running_sum(%x: tensor<100xi32>) -> tensor<100xi32> {
  %y = exg.cumulative sum %x axis 0 : tensor<100xi32> -> tensor<100xi32>
  exg.return %y : tensor<100xi32>
}

// Each element then takes in the totals of the runs before it.
// CHECK-LABEL: @long_running_sum(
// CHECK-NOT:     exg.for
// CHECK:         exg.scan_runs %{{.+}} length %c256 : tensor<1x1000000x1xi32>
// CHECK-NOT:     exg.for
// CHECK:         "reduction"
// CHECK-NOT:     exg.for
// CHECK:         exg.return
exg.graph @long_running_sum(%x: tensor<1000000xi32>) -> tensor<1000000xi32> {
  %y = exg.cumulative sum %x axis 0 : tensor<1000000xi32> -> tensor<1000000xi32>
  exg.return %y : tensor<1000000xi32>
}

// CHECK-LABEL: @sort(
// CHECK:         exg.sort_runs %{{[0-9a-z_]+}}, %{{[0-9a-z_]+}} : tensor<1x9000xf32>, tensor<1x9000xi32>
// CHECK:         exg.sort_runs {{.+}} merging
exg.graph @sort(%x: tensor<9000xf32>) -> (tensor<9000xf32>, tensor<9000xi64>) {
  %v, %i = exg.sort %x axis 0 : tensor<9000xf32> -> tensor<9000xf32>, tensor<9000xi64>
  exg.return %v, %i : tensor<9000xf32>, tensor<9000xi64>
}

// Each run keeps only its best, so nothing needs merging.
// CHECK-LABEL: @top_k(
// CHECK-NOT:     merging
// CHECK-COUNT-2: exg.sort_runs {{[^m]+}} descending
// CHECK-NOT:     merging
// CHECK:         exg.return
exg.graph @top_k(%x: tensor<100000xf32>) -> tensor<10xi64> {
  %v, %i = exg.top_k 10 of %x axis 0 : tensor<100000xf32> -> tensor<10xf32>, tensor<10xi64>
  exg.return %i : tensor<10xi64>
}

// Sorting by place finds the last update of each.
// CHECK-LABEL: @scatter(
// CHECK-SAME:    %[[DEST:[a-z0-9]+]]: tensor<900xf32>
// CHECK:         exg.sort_runs
// CHECK:         %[[NEW:.+]] = exg.put %{{.+}} into %[[DEST]][
// CHECK:         exg.return %[[NEW]]
exg.graph @scatter(%x: tensor<900xf32>, %u: tensor<2000xf32>, %at: tensor<2000xi32>) -> tensor<900xf32> {
  %y = exg.scatter %u into %x[%at] axis 0 : tensor<2000xf32> into tensor<900xf32>, tensor<2000xi32>
  exg.return %y : tensor<900xf32>
}

// CHECK-LABEL: @scatter_add(
// CHECK:         exg.sort_runs
// CHECK:         exg.scan_runs %{{.+}} keys(
// CHECK:           arith.addi
// CHECK:         exg.put
exg.graph @scatter_add(%x: tensor<900xi32>, %u: tensor<2000x1xi32>, %at: tensor<2000x1xi32>) -> tensor<900xi32> {
  %y = exg.scatter_slices (%u) into (%x)[%at] axes [0]
      : (tensor<2000x1xi32>) into (tensor<900xi32>), tensor<2000x1xi32> -> tensor<900xi32> {
  ^bb0(%old: i32, %update: i32):
    %sum = arith.addi %old, %update : i32
    exg.yield %sum : i32
  }
  exg.return %y : tensor<900xi32>
}

// CHECK-LABEL: @selection(
// CHECK-NOT:     exg.for
// CHECK:         exg.scan_runs
// CHECK:         exg.put
// CHECK-NOT:     exg.for
// CHECK:         exg.return
exg.graph @selection(%x: tensor<9000xf32>, %mask: tensor<9000xi1>) -> tensor<?xf32> {
  %kept, %at = exg.compress %x by %mask axis 0 : tensor<9000xf32>, tensor<9000xi1> -> tensor<?xf32>, tensor<?xi64>
  exg.return %kept : tensor<?xf32>
}
