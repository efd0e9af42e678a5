// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: exg.graph @empty() {
// CHECK-NEXT:    exg.return
exg.graph @empty() {
  exg.return
}

// A subgraph is private, and may take and give scalars.
// CHECK-LABEL: exg.graph private @swap
// CHECK-SAME:    (%[[X:.+]]: tensor<4xf32>, %[[N:.+]]: i32) -> (i32, tensor<4xf32>)
// CHECK-NEXT:    exg.return %[[N]], %[[X]] : i32, tensor<4xf32>
exg.graph private @swap(%x: tensor<4xf32>, %n: i32) -> (i32, tensor<4xf32>) {
  exg.return %n, %x : i32, tensor<4xf32>
}

// CHECK-LABEL: exg.graph @call
// CHECK-SAME:    (%[[X:.+]]: tensor<4xf32>, %[[N:.+]]: i32)
// CHECK-NEXT:    exg.call @swap(%[[X]], %[[N]]) : (tensor<4xf32>, i32) -> (i32, tensor<4xf32>)
// CHECK-NEXT:    exg.call @empty() : () -> ()
exg.graph @call(%x: tensor<4xf32>, %n: i32) {
  %r:2 = exg.call @swap(%x, %n) : (tensor<4xf32>, i32) -> (i32, tensor<4xf32>)
  exg.call @empty() : () -> ()
  exg.return
}

// The frame is an operand, but no argument.
// CHECK-LABEL: exg.graph @call_with_frame
// CHECK-SAME:    (%[[FRAME:.+]]: memref<64xi8>)
// CHECK-NEXT:    exg.call @empty() frame(%[[FRAME]] : memref<64xi8>) : () -> ()
exg.graph @call_with_frame(%frame: memref<64xi8>) {
  exg.call @empty() frame(%frame : memref<64xi8>) : () -> ()
  exg.return
}

// CHECK-LABEL: exg.graph @attributes
// CHECK-SAME:    tensor<4xi8> {exg.unsigned}, %{{.+}}: memref<4xf32> {exg.output})
// CHECK-SAME:    -> (tensor<4xi8> {exg.unsigned}) attributes {note = "kept"}
exg.graph @attributes(%x: tensor<4xi8> {exg.unsigned},
                      %out: memref<4xf32> {exg.output})
    -> (tensor<4xi8> {exg.unsigned}) attributes {note = "kept"} {
  exg.return %x : tensor<4xi8>
}

// CHECK-LABEL: exg.graph private @never_inlined() attributes {no_inline} {
exg.graph private @never_inlined() attributes {no_inline} {
  exg.return
}
