// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: module @full_target
// CHECK-SAME:    #exg.target<triple = "x86_64-linux-gnu", cpu = "znver3",
// CHECK-SAME:    features = "+avx2,+fma", threads = 1024>
module @full_target attributes {
  exg.target = #exg.target<triple = "x86_64-linux-gnu", cpu = "znver3",
                           features = "+avx2,+fma", threads = 1024>} {}

// Defaults are not printed.
// CHECK-LABEL: module @default_target
// CHECK-SAME:    #exg.target<>
module @default_target attributes {exg.target = #exg.target<threads = 1>} {}

// CHECK: @arenas(!exg.arena<0>, !exg.arena<8589934592>)
func.func private @arenas(!exg.arena<0>, !exg.arena<8589934592>)
