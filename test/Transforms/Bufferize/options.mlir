// RUN: exg-opt %s --exg-bufferize 2>&1 | FileCheck %s --implicit-check-not=remark --implicit-check-not=exg.copy
// RUN: exg-opt %s --exg-bufferize=always-copy | FileCheck %s --check-prefix=ALWAYS
// RUN: exg-opt %s --exg-bufferize=explain-copies 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXPLAIN --implicit-check-not=remark:

// A copy may be as large as the limit.
// RUN: exg-opt %s --exg-bufferize="max-copy-bytes=64 max-loop-copy-bytes=16" | FileCheck %s
// RUN: not exg-opt %s --exg-bufferize=max-copy-bytes=63 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LARGE --implicit-check-not=error:
// RUN: not exg-opt %s --exg-bufferize=max-loop-copy-bytes=15 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LOOP --implicit-check-not=error:

// LARGE: error: copies 64 bytes: a tensor is updated
// LARGE: note: max-copy-bytes is 63
// LOOP:  error: copies 16 bytes at loop depth 1: a tensor is inserted into another
// LOOP:  note: max-loop-copy-bytes is 15

!Matrix = tensor<4x4xi32>

// CHECK-COUNT-2: exg.copy

// The two updates, the insertion, the loop's entry and back edge, and the result.
// ALWAYS-COUNT-6: exg.copy {{.*}}, and every copy is asked for"
// ALWAYS-NOT:     exg.copy
exg.graph @main(%x: !Matrix, %row: tensor<4xi32>, %n: index, %v: i32) -> !Matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // EXPLAIN: :[[@LINE+1]]:{{.*}} remark: copies 64 bytes: a tensor is updated, and 'tensor.insert'
  %start = tensor.insert %v into %x[%n, %n] : !Matrix
  %r = exg.for %i = %c0 to %n step %c1 carry (%t = %start) : !Matrix {
    // EXPLAIN: :[[@LINE+1]]:{{.*}} remark: copies 16 bytes at loop depth 1: a tensor is inserted into another
    %next = tensor.insert_slice %row into %t[%i, 0] [1, 4] [1, 1] : tensor<4xi32> into !Matrix
    exg.yield %next : !Matrix
  }
  exg.return %r : !Matrix
}
