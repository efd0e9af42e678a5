// Subgraphs without a body are linked in from C.

// DEFINE: %{link-and-run} = mlir-translate --mlir-to-llvmir \
// DEFINE:   | llc --relocation-model=pic --filetype=obj -o %t/model.o \
// DEFINE:   && %{cc} -I%{root}/include %t/model.o %t/caller.c -o %t/a.out && %t/a.out
// RUN: split-file %s %t
// RUN: exg-opt %t/model.mlir --exg-to-llvm | %{link-and-run} | FileCheck %s
// RUN: exg-opt %t/model.mlir --exg-to-llvm=always-copy | %{link-and-run} | FileCheck %s
// RUN: not exg-run %t/model.mlir 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: not exg-run %t/model.mlir --target=interp 2>&1 | FileCheck %s --check-prefix=REFUSED

// CHECK:      [10, 10, 0, 0] 27 10
// CHECK-NEXT: [20, 20, 0, 0] 47 10
// CHECK-NEXT: status 2: the step is negative

// REFUSED: error: 'reverse' has no body; compile with exg-compile and link it in

//--- model.mlir
!Row = tensor<4xi32>

func.func private @reverse(!Row) -> !Row
func.func private @add_to_head(!Row {exg.modifies = [array<i64: 0>, array<i64: 2>]}, i32)
    -> (!Row {exg.aliases = 0}, i32)
func.func private @drain(!Row {exg.donated}) -> i32

// Neither the input nor %old may change, though callees overwrite them.
func.func @main(%x: !Row, %step: i32) -> (!Row, i32, i32) {
  %old = call @reverse(%x) : (!Row) -> !Row
  %new, %sum = call @add_to_head(%old, %step) : (!Row, i32) -> (!Row, i32)
  %total = call @drain(%x) : (!Row) -> i32
  %difference = arith.subi %new, %old : !Row
  return %difference, %sum, %total : !Row, i32, i32
}

//--- caller.c
#include "exg-c/ABI.h"
#include <stdio.h>
#include <stdlib.h>

#define LEADING                                                                \
  ExgContext *context, void *arena, void *variables, const void *constants

int32_t exg_graph_reverse(LEADING, const int32_t *x, int32_t *reversed) {
  for (int i = 0; i < 4; ++i)
    reversed[i] = x[3 - i];
  return ExgStatusValid;
}

// A scalar is passed by value, and returned through a pointer.
int32_t exg_graph_add_to_head(LEADING, int32_t *x, int32_t step, int32_t *sum) {
  if (step < 0) {
    context->failure = "the step is negative";
    return ExgStatusUnpredictable;
  }
  x[0] += step;
  x[1] += step;
  *sum = x[0] + x[1];
  return ExgStatusValid;
}

int32_t exg_graph_drain(LEADING, int32_t *x, int32_t *total) {
  *total = 0;
  for (int i = 0; i < 4; ++i) {
    *total += x[i];
    x[i] = -1;
  }
  return ExgStatusValid;
}

extern const int64_t exg_arena_bytes_main;
extern const char exg_constants[];
int32_t exg_entry_main(LEADING, const int32_t *x, const int32_t *step,
                       int32_t *difference, int32_t *sum, int32_t *total);

int main(void) {
  void *arena = aligned_alloc(64, (exg_arena_bytes_main + 63) / 64 * 64);
  ExgContext context = {0};
  int32_t x[4] = {1, 2, 3, 4}, steps[] = {10, 20, -1}, d[4], sum, total;
  for (int i = 0; i < 3; ++i) {
    int32_t status = exg_entry_main(&context, arena, NULL, exg_constants, x,
                                    &steps[i], d, &sum, &total);
    if (status == ExgStatusValid)
      printf("[%d, %d, %d, %d] %d %d\n", d[0], d[1], d[2], d[3], sum, total);
    else
      printf("status %d: %s\n", status, context.failure);
  }
  free(arena);
}
