// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// The layouts of a copy may differ.
// CHECK-LABEL: @copy
// CHECK-SAME:    (%[[X:.+]]: memref<4xf32, strided<[2]>>, %[[Y:.+]]: memref<4xf32>)
// CHECK-NEXT:    exg.copy %[[X]] to %[[Y]] because "it is strided"
// CHECK-SAME:        : memref<4xf32, strided<[2]>> to memref<4xf32>
exg.graph @copy(%x: memref<4xf32, strided<[2]>>, %y: memref<4xf32>) {
  exg.copy %x to %y because "it is strided"
      : memref<4xf32, strided<[2]>> to memref<4xf32>
  exg.return
}

// A slot may end where the arena does, and an empty one may start there.
// CHECK-LABEL: @slots
// CHECK-NEXT:    %[[ARENA:.+]] = exg.arena : !exg.arena<256>
// CHECK-NEXT:    exg.slot %[[ARENA]][192] : !exg.arena<256> -> memref<16xf32>
// CHECK-NEXT:    exg.slot %[[ARENA]][256] : !exg.arena<256> -> memref<0xf32>
exg.graph @slots() {
  %arena = exg.arena : !exg.arena<256>
  %last = exg.slot %arena[192] : !exg.arena<256> -> memref<16xf32>
  %empty = exg.slot %arena[256] : !exg.arena<256> -> memref<0xf32>
  exg.return
}
