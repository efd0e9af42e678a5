// RUN: %{cc} -std=c11 -Wall -Werror -I%{root}/include -isystem %{llvm-bin}/../include %S/../Inputs/UseCApi.c \
// RUN:   -L%{exg-lib} -lExgCAPI -Wl,-rpath,%{exg-lib} -Wl,-rpath-link,%{llvm-bin}/../lib -o %t
// RUN: %t 2>&1 | FileCheck %s

// CHECK:      !exg.arena<256> holds 256, is a token: 0 1
// CHECK:      exg.graph @main
// CHECK:      error: the target 'tpu' is not available
// CHECK:      error: the options 'thread=2' are not valid
// CHECK-NOT:  compiled after all

// CHECK-LABEL: on cpu
// CHECK-NEXT: 1 entry main (tensor<2xi32>) -> tensor<2xi32>
// CHECK-NEXT: 1 variable total tensor<2xi32>
// CHECK-NEXT: results 160 230, total 160 230
// CHECK-NEXT: status 2: {{.*}} division is by zero
// CHECK-NEXT: after a reset 60 30
// CHECK:      "persistent_bytes": 8

// CHECK-LABEL: on gpu-sim
// CHECK:      results 160 230, total 160 230
// CHECK-NEXT: status 2: {{.*}} division is by zero
// CHECK-NEXT: after a reset 60 30

// CHECK-LABEL: on interp
// CHECK:      results 160 230, total 160 230
// CHECK-NEXT: status 2: {{.*}} division is by zero
// CHECK-NEXT: after a reset 60 30
// CHECK-NOT:  persistent_bytes

// CHECK-LABEL: 4 open results, the last 2
// CHECK-NEXT: status 1: {{.*}} input0_dim0 = 3 must be from 0 to 2
// CHECK-NEXT: without shapes, status 1
// CHECK:      status 1: the sizes of 'main' depend on data; call it with exgProgramCallAndHold
// CHECK-NEXT: status 0: tensor<2xi32> ends in 9
