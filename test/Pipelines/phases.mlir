// Every phase leaves IR that prints and parses, and keeps nothing on the side:
// with text between all passes, the result is that of the pipeline.

// DEFINE: %{opt} = exg-opt --mlir-print-debuginfo
// DEFINE: %{phases} = %{opt} --exg-expand-sequences \
// DEFINE:   | %{opt} --exg-split-complex \
// DEFINE:   | %{opt} --exg-set-target \
// DEFINE:   | %{opt} --exg-guard-operands \
// DEFINE:   | %{opt} --exg-inline \
// DEFINE:   | %{opt} --exg-simplify --symbol-dce \
// DEFINE:   | %{opt} --exg-batch-in-lanes \
// DEFINE:   | %{opt} --exg-keep-in-registers \
// DEFINE:   | %{opt} --exg-assign-layouts \
// DEFINE:   | %{opt} --exg-fuse \
// DEFINE:   | %{opt} --exg-schedule \
// DEFINE:   | %{opt} --exg-bufferize \
// DEFINE:   | %{opt} --exg-hoist-checks

// RUN: %{opt} %S/Inputs/recurrence.mlir --exg-import=shapes=1:1x3 | %{phases} > %t.mlir
// RUN: exg-opt %t.mlir --exg-plan-memory > %t.stepwise
// RUN: exg-opt %S/Inputs/recurrence.mlir --exg-to-plan=shapes=1:1x3 > %t.whole
// RUN: diff %t.stepwise %t.whole

// RUN: %{opt} %{examples}/collatz.mlir --exg-import | %{phases} \
// RUN:   | exg-opt --exg-plan-memory > %t.stepwise
// RUN: exg-opt %{examples}/collatz.mlir --exg-to-plan > %t.whole
// RUN: diff %t.stepwise %t.whole

// The CPU's phases print and parse too.
// RUN: exg-opt %t.mlir --exg-generate-cpu | exg-opt --exg-plan-memory \
// RUN:   | exg-opt --exg-lower-cpu | exg-opt --exg-lower-math | exg-opt | FileCheck %s

// CHECK: llvm.func @exg_entry_main
