// DEFINE: %{opt} = exg-opt %S/Inputs/recurrence.mlir
// RUN: %{opt} --exg-to-plan=shapes=1:1x3 | exg-opt --exg-verify-plan \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=tosa.

// Structure remains, and kernels stay in value form for any back end.
// CHECK:       memref.global @state
// CHECK-LABEL: exg.graph private @cell
// CHECK:         exg.kernel
// CHECK-NEXT:    ^bb0({{.*}}: tensor<
// CHECK:           math.tanh
// CHECK-LABEL: exg.graph @main
// CHECK-SAME:    memref<1x3x4xf32> {exg.output}) {
// CHECK-NEXT:    exg.arena
// CHECK:         exg.require
// CHECK:         exg.for
// CHECK:           exg.call @cell

// Each option reaches its pass.
// RUN: %{opt} --exg-to-plan='shapes=1:1x3 entry=main cpu=generic threads=3 \
// RUN:   max-iterations=2 scratch-budget=0 report=%t.json' \
// RUN:   | FileCheck %s --check-prefix=OPTIONS
// RUN: FileCheck %s --check-prefix=REPORT < %t.json
// RUN: not %{opt} --exg-to-plan='shapes=1:1x3 memory-limit=1' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIMIT

// OPTIONS: #exg.target<threads = 3>
// OPTIONS: exg.require {{.*}} more than 2 iterations
// REPORT:  "heap_allocations": 0
// REPORT:  "persistent_bytes": 96
// LIMIT:   but the memory limit is 1
