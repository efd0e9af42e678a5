// RUN: exg-opt %s --exg-to-plan | FileCheck %s --implicit-check-not=memref.alloc
// RUN: exg-opt %s --exg-to-plan=bounds=n:100 | FileCheck %s --check-prefix=BOUNDED --implicit-check-not=exg.shelf
// RUN: exg-opt %s --exg-to-llvm | FileCheck %s --check-prefix=LLVM --implicit-check-not=malloc
// RUN: not exg-opt %s --exg-to-plan=memory-limit=1000 2>&1 | FileCheck %s --check-prefix=LIMIT

// The loop trades its two buffers, so no trip copies.
// CHECK-LABEL: exg.graph @main(
// CHECK:         exg.arena : !exg.arena<?>
// CHECK:         exg.shelf
// CHECK:         exg.for {{.*}} carry (%[[OLD:[^ ]+]] = %{{[^,]+}}, %[[SPARE:[^ ]+]] =
// CHECK-NOT:       exg.copy
// CHECK:           exg.yield %[[SPARE]], %[[OLD]]

// BOUNDED: exg.arena : !exg.arena<40000>

// LLVM-DAG: llvm.func @exg_sizes_main(%{{[^:]+}}: !llvm.ptr, %{{[^:]+}}: i64, %{{[^:]+}}: !llvm.ptr) -> i32
// LLVM-DAG: llvm.func @exg_entry_main(

// LIMIT: the arena grows with the open dimensions, so it cannot meet a memory limit; bound them
func.func @main(%x: tensor<?x?xf32> {exg.dims = ["n", "n"]}, %trips: index) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %trips step %c1 iter_args(%a = %x) -> tensor<?x?xf32> {
    %t = exg.transpose %a [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
    %next = arith.addf %t, %a : tensor<?x?xf32>
    scf.yield %next : tensor<?x?xf32>
  }
  return %r : tensor<?x?xf32>
}
