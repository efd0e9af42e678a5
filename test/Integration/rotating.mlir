// One-Shot Bufferize allocates in each trip. Planned, the loop takes turns among shares of the arena.

// RUN: mlir-opt %s --one-shot-bufferize='bufferize-function-boundaries allow-return-allocs-from-loops' \
// RUN:   | exg-opt --exg-plan-memory=forbid-heap > %t.mlir
// RUN: cat %t.mlir | %{run-upstream} | FileCheck %s
// RUN: mlir-opt %t.mlir --buffer-deallocation-pipeline | %{run-upstream} | FileCheck %s

!Pair = tensor<2xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %ones = arith.constant dense<1> : !Pair
  %r:2 = scf.for %i = %c0 to %c10 step %c1 iter_args(%older = %ones, %old = %ones) -> (!Pair, !Pair) {
    %empty = tensor.empty() : !Pair
    %new = linalg.add ins(%older, %old : !Pair, !Pair) outs(%empty : !Pair) -> !Pair
    scf.yield %old, %new : !Pair, !Pair
  }
  // CHECK:      89
  // CHECK-NEXT: 144
  %a = tensor.extract %r#0[%c0] : !Pair
  %b = tensor.extract %r#1[%c1] : !Pair
  vector.print %a : i32
  vector.print %b : i32
  return
}
