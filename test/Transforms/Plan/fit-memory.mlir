// DEFINE: %{fused} = exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse
// DEFINE: %{plan} = --exg-bufferize --exg-plan-memory=memory-limit=9000

// RUN: %{fused} -o %t
// RUN: %{fused} --exg-fit-memory=limit=1000000 | diff %t -
// RUN: %{fused} --exg-fit-memory | diff %t -

// RUN: not %{fused} %{plan} 2>&1 | FileCheck %s --check-prefix=OVER
// RUN: %{fused} --exg-fit-memory=limit=9000 | FileCheck %s
// RUN: %{fused} --exg-fit-memory=limit=9000 %{plan} -o /dev/null

// A limit that is out of reach is left for the planner to report.
// RUN: %{fused} --exg-fit-memory=limit=1 | FileCheck %s

// It runs `fast` if the arena then fits, and otherwise `lean`.
// DEFINE: %{choice} = fast=builtin.module(exg-set-target{threads=2}) lean=builtin.module(exg-set-target{threads=3})
// RUN: %{fused} --exg-fit-memory="limit=1000000 %{choice}" | FileCheck %s --check-prefix=FAST
// RUN: %{fused} --exg-fit-memory="limit=9000 %{choice}" | FileCheck %s --check-prefixes=LEAN,CHECK

// OVER: but the memory limit is 9000
// FAST: #exg.target<threads = 2>
// LEAN: #exg.target<threads = 3>

!Matrix = tensor<32x32xf32>

// %a is computed again for its last reader. The result is still on tensors.
// CHECK-LABEL: @kept_through_the_peak
// CHECK-NOT:     memref
// CHECK:         math.exp
// CHECK:         "reduction"
// CHECK:         math.exp
// CHECK:         "reduction"
// CHECK:         exg.return
exg.graph @kept_through_the_peak(%x: !Matrix) -> !Matrix {
  %a = math.exp %x : !Matrix
  %b = exg.matmul %a, %x : !Matrix, !Matrix -> !Matrix
  %c = exg.matmul %b, %b : !Matrix, !Matrix -> !Matrix
  %r = exg.matmul %c, %a : !Matrix, !Matrix -> !Matrix
  exg.return %r : !Matrix
}
