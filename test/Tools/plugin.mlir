// Stock mlir-opt with the plugin: upstream's passes, then exg's, then upstream's
// lowering, run by stock mlir-runner.

// DEFINE: %{opt} = mlir-opt --load-dialect-plugin=%{exg-lib}/ExgPlugin.so --load-pass-plugin=%{exg-lib}/ExgPlugin.so
// DEFINE: %{before} = func.func(tosa-to-linalg-named,tosa-to-linalg,linalg-fuse-elementwise-ops),cse

// RUN: %{opt} %s --pass-pipeline='builtin.module(%{before},exg-bufferize,exg-plan-memory)' -o %t.mlir
// RUN: FileCheck %s --check-prefix=PLAN --input-file=%t.mlir
// RUN: cat %t.mlir | %{run-upstream} | FileCheck %s

// In one pipeline, down to the LLVM dialect.
// RUN: %{opt} %s --pass-pipeline='builtin.module(%{before},exg-bufferize,exg-plan-memory, \
// RUN:     convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-to-llvm, \
// RUN:     reconcile-unrealized-casts)' \
// RUN:   | mlir-runner --entry-point-result=void --shared-libs=%{llvm-bin}/../lib/libmlir_c_runner_utils.so \
// RUN:   | FileCheck %s

// The plugin also has the dialect and the pipelines.
// RUN: %{opt} %{examples}/collatz.mlir --pass-pipeline='builtin.module(exg-to-plan)' \
// RUN:   | %{opt} --pass-pipeline='builtin.module(canonicalize,exg-verify-plan)' | FileCheck %s --check-prefix=DIALECT
// DIALECT: exg.graph @main

!Row = tensor<4xi32>

// The carries trade places, so the loop neither allocates nor copies.
// PLAN-LABEL: func.func @main
// PLAN:         memref.alloc
// PLAN-NOT:     memref.alloc
// PLAN:         scf.for
// PLAN-NOT:     {{memref.(alloc|copy)}}
// PLAN:         scf.yield
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %first = arith.constant dense<0> : !Row
  %second = arith.constant dense<[1, 2, 3, 4]> : !Row
  %fibonacci:2 = scf.for %i = %c0 to %c10 step %c1 iter_args(%a = %first, %b = %second) -> (!Row, !Row) {
    %sum = tosa.add %a, %b : (!Row, !Row) -> !Row
    scf.yield %b, %sum : !Row, !Row
  }
  // CHECK:      {{^}}55{{$}}
  // CHECK-NEXT: {{^}}356{{$}}
  %tenth = tensor.extract %fibonacci#0[%c0] : !Row
  vector.print %tenth : i32
  %eleventh = tensor.extract %fibonacci#1[%c3] : !Row
  vector.print %eleventh : i32
  return
}
