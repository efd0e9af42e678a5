// A function whose arena is computed on entry, lowered by upstream alone.

// RUN: exg-opt %s --exg-plan-memory=forbid-heap | %{run-upstream} | FileCheck %s

func.func private @printI64(i64)
func.func private @printNewline()

// Prints n + 2 * n * n, from two buffers that are live together.
func.func @total(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %square = arith.muli %n, %n : index
  %a = memref.alloc(%n) : memref<?xi64>
  %b = memref.alloc(%square) : memref<?xi64>
  scf.for %i = %c0 to %n step %c1 { memref.store %one, %a[%i] : memref<?xi64> }
  scf.for %i = %c0 to %square step %c1 { memref.store %two, %b[%i] : memref<?xi64> }
  %part = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i64 {
    %e = memref.load %a[%i] : memref<?xi64>
    %next = arith.addi %sum, %e : i64
    scf.yield %next : i64
  }
  %all = scf.for %i = %c0 to %square step %c1 iter_args(%sum = %part) -> i64 {
    %e = memref.load %b[%i] : memref<?xi64>
    %next = arith.addi %sum, %e : i64
    scf.yield %next : i64
  }
  call @printI64(%all) : (i64) -> ()
  call @printNewline() : () -> ()
  memref.dealloc %a : memref<?xi64>
  memref.dealloc %b : memref<?xi64>
  return
}

// CHECK:      {{^}}0
// CHECK-NEXT: {{^}}3
// CHECK-NEXT: {{^}}20100
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  call @total(%c0) : (index) -> ()
  call @total(%c1) : (index) -> ()
  call @total(%c100) : (index) -> ()
  return
}
