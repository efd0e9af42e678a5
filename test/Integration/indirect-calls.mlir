// The results of indirect calls are right, and freed: a thousand of them stay within a few buffers' addresses.

// AddressSanitizer would not use an address again.
// RUN: export LD_PRELOAD=
// RUN: exg-opt %s --exg-deallocate | %{run-upstream} | FileCheck %s

!Row = memref<256xindex>

func.func private @printI64(i64)
func.func private @printNewline()

func.func private @identity(%x: !Row) -> !Row {
  return %x : !Row
}

// CHECK:      499500
// CHECK-NEXT: 1
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant 1000 : index
  %last = arith.constant -1 : index
  %f = func.constant @identity : (!Row) -> !Row
  %x = memref.alloc() : !Row
  %r:3 = scf.for %i = %c0 to %trips step %c1 iter_args(%sum = %c0, %low = %last, %high = %c0) -> (index, index, index) {
    memref.store %i, %x[%c0] : !Row
    %y = func.call_indirect %f(%x) : (!Row) -> !Row
    %element = memref.load %y[%c0] : !Row
    %address = memref.extract_aligned_pointer_as_index %y : !Row -> index
    %next = arith.addi %sum, %element : index
    %lower = arith.minui %low, %address : index
    %higher = arith.maxui %high, %address : index
    scf.yield %next, %lower, %higher : index, index, index
  }
  %span = arith.subi %r#2, %r#1 : index
  %few = arith.constant 16384 : index
  %is_near = arith.cmpi ult, %span, %few : index
  %sum = arith.index_cast %r#0 : index to i64
  %flag = arith.extui %is_near : i1 to i64
  call @printI64(%sum) : (i64) -> ()
  call @printNewline() : () -> ()
  call @printI64(%flag) : (i64) -> ()
  return
}
