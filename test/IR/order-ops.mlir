// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @after
// CHECK-NEXT:    exg.after %arg0, [] : tensor<4xf32>
// CHECK-NEXT:    exg.after %arg0, [%arg1 : i32] tied : tensor<4xf32>
// CHECK-NEXT:    exg.after %arg1, [%arg0, %arg2 : tensor<4xf32>, !exg.token] : i32
exg.graph @after(%x: tensor<4xf32>, %n: i32, %done: !exg.token) {
  %a = exg.after %x, [] : tensor<4xf32>
  %b = exg.after %x, [%n : i32] tied : tensor<4xf32>
  %c = exg.after %n, [%x, %done : tensor<4xf32>, !exg.token] : i32
  exg.return
}
