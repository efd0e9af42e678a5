// RUN: exg-opt %s --exg-lower-cpu | FileCheck %s

// CHECK-DAG: "the constants are not those of this build
// CHECK-DAG: "an earlier call failed and left the variables half updated
// CHECK-DAG: "the variables have not been filled
memref.global "private" constant @weights : memref<i8> = dense<1>
memref.global @state : memref<i8> = dense<3>

// The seal is broken just ahead of the write, even where that is to an argument.
// CHECK-LABEL: @exg_graph_set
// CHECK:         cf.cond_br
// CHECK:         %[[BROKEN:.+]] = llvm.mlir.constant([[#%d,INVERSE:]] : i64)
// CHECK:         %[[ADDRESS:.+]] = llvm.getelementptr %arg2
// CHECK-NEXT:    llvm.store %[[BROKEN]], %[[ADDRESS]]
// CHECK-NEXT:    memref.store
// CHECK-NOT:     llvm.store {{.*}} i64
exg.graph private @set(%holds: i1, %x: i8, %to: memref<i8> {exg.output}) {
  exg.require %holds, "first"
  memref.store %x, %to[] : memref<i8>
  exg.return
}

// CHECK-LABEL: @exg_entry_writes
// CHECK:         %[[HEADER:.+]] = llvm.getelementptr %arg3
// CHECK-NEXT:    llvm.load %[[HEADER]] : !llvm.ptr -> i64
// CHECK:         llvm.mlir.constant([[#INVERSE]] : i64)
// CHECK:         llvm.mlir.constant([[#%d,SEAL:]] : i64)
// CHECK:         llvm.call @exg_graph_set
// CHECK:         %[[WHOLE:.+]] = llvm.mlir.constant([[#SEAL]] : i64)
// CHECK:         llvm.store %[[WHOLE]]
exg.graph @writes() {
  %true = arith.constant true
  %weights = memref.get_global @weights : memref<i8>
  %x = memref.load %weights[] : memref<i8>
  %state = memref.get_global @state : memref<i8>
  exg.call @set(%true, %x, %state) : (i1, i8, memref<i8>) -> ()
  exg.return
}

// CHECK-LABEL: @exg_entry_reads
// CHECK-NOT:     llvm.store {{.*}} i64
exg.graph @reads(%out: memref<i8> {exg.output}) {
  %state = memref.get_global @state : memref<i8>
  exg.copy %state to %out because "" : memref<i8> to memref<i8>
  exg.return
}
