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

// It takes the first way to make kernels that fits, and else recomputes.
// DEFINE: %{ways} = 'kernels=builtin.module(cse),builtin.module(exg-fuse)'
// DEFINE: %{unfused} = exg-opt %s --exg-expand-sequences --exg-simplify
// RUN: %{unfused} --exg-fit-memory=%{ways} | FileCheck %s --check-prefix=FIRST
// RUN: %{unfused} --exg-fit-memory="limit=9000 "%{ways} | FileCheck %s

// OVER: but the memory limit is 9000
// FIRST-NOT: exg.kernel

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
