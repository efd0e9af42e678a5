// RUN: exg-opt %s --split-input-file --exg-lower-cpu | FileCheck %s --implicit-check-not='call @exg_poll'

// What is known to be short has no poll.
// CHECK-LABEL: @exg_graph_short
exg.graph private @short(%x: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 1000 : index
  %r = exg.for %i = %c0 to %end step %c1 carry (%a = %x) : i64 {
    %next = arith.muli %a, %a : i64
    exg.yield %next : i64
  }
  exg.return %r : i64
}

// -----

// A tight counted loop pays after each strip, and nothing in its trips.
// CHECK-LABEL: @exg_graph_tight
// CHECK:         arith.minui
// CHECK:         arith.muli %{{.+}} : i64
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    cf.br
// CHECK:         llvm.sub
// CHECK:         llvm.call @exg_poll(%arg0)
// CHECK:         %[[CANCELLED:.+]] = llvm.mlir.constant(3 : i32)
// CHECK-NEXT:    llvm.return %[[CANCELLED]]
exg.graph private @tight(%x: i64, %end: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = exg.for %i = %c0 to %end step %c1 carry (%a = %x) : i64 {
    %next = arith.muli %a, %a : i64
    exg.yield %next : i64
  }
  exg.return %r : i64
}

// -----

// A kernel that may never end polls by itself, and its caller right after it.
// CHECK-LABEL: llvm.func internal @exg_kernel_0
// CHECK:         llvm.call @exg_poll
// CHECK-LABEL: @exg_graph_endless
// CHECK:         llvm.call @exg_kernel_0
// CHECK:         llvm.call @exg_poll(%arg0)
exg.graph private @endless(%out: memref<i1>) {
  exg.kernel outs(%out : memref<i1>) {
  ^bb0(%o: memref<i1>):
    scf.while : () -> () {
      %more = memref.load %o[] : memref<i1>
      scf.condition(%more)
    } do {
      scf.yield
    }
    exg.yield
  }
  exg.return
}
