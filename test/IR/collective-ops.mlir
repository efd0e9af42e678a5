// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @scan_runs(
// CHECK-NEXT:    exg.scan_runs %arg0 keys(%arg1 : tensor<1x?x1xi32>) length %arg2 : tensor<1x?x1xf32> {
exg.graph @scan_runs(%x: tensor<1x?x1xf32>, %keys: tensor<1x?x1xi32>, %length: index) {
  %sums = exg.scan_runs %x keys(%keys : tensor<1x?x1xi32>) length %length : tensor<1x?x1xf32> {
  ^bb0(%earlier: f32, %later: f32):
    %sum = arith.addf %earlier, %later : f32
    exg.yield %sum : f32
  }
  exg.return
}

// CHECK-LABEL: @sort_runs(
// CHECK-NEXT:    exg.sort_runs %arg0, %arg1 :
// CHECK-NEXT:    exg.sort_runs %arg0 merging %arg2 descending :
exg.graph @sort_runs(%x: tensor<2x9xf32>, %along: tensor<2x9xi32>, %length: index) {
  %runs:2 = exg.sort_runs %x, %along : tensor<2x9xf32>, tensor<2x9xi32> -> tensor<2x9xf32>, tensor<2x9xi32>
  %merged = exg.sort_runs %x merging %length descending : tensor<2x9xf32> -> tensor<2x9xf32>
  exg.return
}

// CHECK-LABEL: @put(
// CHECK-NEXT:    exg.put %arg1 into %arg0[%arg2, %arg2] :
exg.graph @put(%table: tensor<9x9xf32>, %values: tensor<5xf32>, %at: tensor<5xindex>) {
  %new = exg.put %values into %table[%at, %at] : tensor<5xf32> into tensor<9x9xf32>[tensor<5xindex>, tensor<5xindex>]
  exg.return
}
