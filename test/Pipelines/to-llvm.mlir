// The result is valid LLVM IR that never allocates, on any target.

// DEFINE: %{check} = mlir-translate --mlir-to-llvmir \
// DEFINE:   | FileCheck %s --implicit-check-not=malloc
// RUN: exg-opt %S/Inputs/recurrence.mlir --exg-to-llvm=shapes=1:1x3 | %{check}
// RUN: exg-opt %S/Inputs/recurrence.mlir \
// RUN:   --exg-to-llvm='shapes=1:1x3 cpu=host threads=4' | %{check}
// RUN: exg-opt %{examples}/collatz.mlir --exg-to-llvm | %{check}

// CHECK-DAG: @exg_arena_bytes_main = constant i64
// CHECK-DAG: @exg_constants = constant
// CHECK-DAG: @exg_initial_variables = constant
// CHECK:     define i32 @exg_entry_main(ptr
