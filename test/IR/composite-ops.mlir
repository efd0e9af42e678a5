// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @sequence
// CHECK-NEXT:    exg.sequence "swap" (%arg0, %arg1) : (tensor<4xf32>, i1) -> (i1, tensor<4xf32>) {
// CHECK-NEXT:    ^bb0(%[[A:.+]]: tensor<4xf32>, %[[B:.+]]: i1):
// CHECK-NEXT:      exg.yield %[[B]], %[[A]]
// CHECK-NEXT:    } {note}
// CHECK-NEXT:    exg.sequence "nothing" () : () -> () {
exg.graph @sequence(%x: tensor<4xf32>, %y: i1) {
  %r:2 = exg.sequence "swap" (%x, %y) : (tensor<4xf32>, i1) -> (i1, tensor<4xf32>) {
  ^bb0(%a: tensor<4xf32>, %b: i1):
    exg.yield %b, %a : i1, tensor<4xf32>
  } {note}
  exg.sequence "nothing" () : () -> () { exg.yield }
  exg.return
}
