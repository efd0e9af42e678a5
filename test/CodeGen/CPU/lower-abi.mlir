// RUN: exg-opt %s --exg-lower-cpu --split-input-file \
// RUN:   | FileCheck %s --implicit-check-not='exg.'

// An entry point takes context, arena, variables and constants, then its buffers.
// A null context, or a null buffer that is needed, gives status 1.
// CHECK:       llvm.mlir.global external constant @exg_arena_bytes_entry(128 : i64)
// CHECK-LABEL: llvm.func @exg_entry_entry
// CHECK-SAME:    (%[[CONTEXT:[^:]+]]: !llvm.ptr, %[[ARENA:[^:]+]]: !llvm.ptr {llvm.noalias},
// CHECK-SAME:     %{{[^:]+}}: !llvm.ptr, %{{[^:]+}}: !llvm.ptr,
// CHECK-SAME:     %[[X:[^:]+]]: !llvm.ptr, %[[OUT:.+]]: !llvm.ptr) -> i32
// CHECK:         llvm.icmp "ne" %[[CONTEXT]]
// CHECK:         llvm.icmp "ne" %[[ARENA]]
// CHECK:         llvm.icmp "ne" %[[X]]
// CHECK:         llvm.icmp "ne" %[[OUT]]
// CHECK:         llvm.getelementptr {{.*}}%[[ARENA]][
// CHECK:         %[[VALID:.+]] = llvm.mlir.constant(0 : i32)
// CHECK-NEXT:    llvm.return %[[VALID]]
// CHECK:         %[[ERROR:.+]] = llvm.mlir.constant(1 : i32)
// CHECK-NEXT:    llvm.return %[[ERROR]]
exg.graph @entry(%x: memref<4xf32>, %out: memref<4xf32> {exg.output}) {
  %arena = exg.arena : !exg.arena<128>
  %s = exg.slot %arena[64] : !exg.arena<128> -> memref<4xf32>
  exg.copy %x to %s because "" : memref<4xf32> to memref<4xf32>
  exg.copy %s to %out because "" : memref<4xf32> to memref<4xf32>
  exg.return
}

// -----

// Constants and variables become two images, and code reaches them only through
// its arguments. The first begins with a seal, and the second ends with one.
// CHECK-DAG: llvm.mlir.global external constant @exg_constants(dense_resource<[[CONSTANTS:[a-z_0-9]+]]>
// CHECK-DAG: llvm.mlir.global external constant @exg_initial_variables(dense_resource<[[VARIABLES:[a-z_0-9]+]]>
// CHECK:     llvm.func @exg_entry_storage
// CHECK-NOT:   addressof @exg_constants
// CHECK-NOT:   addressof @exg_initial_variables
// CHECK-DAG: [[CONSTANTS]]: "0x40000000{{(0{112}[0-9A-F]{16})}}0102"
// CHECK-DAG: [[VARIABLES]]: "0x400000000304000000000000{{([0-9A-F]{16})}}"
memref.global "private" constant @weights : memref<2xi8> = dense<[1, 2]>
memref.global @state : memref<2xi8> = dense<[3, 4]>
exg.graph @storage() {
  %weights = memref.get_global @weights : memref<2xi8>
  %state = memref.get_global @state : memref<2xi8>
  exg.copy %weights to %state because "" : memref<2xi8> to memref<2xi8>
  exg.return
}

// -----

// A failed requirement records its place and message, and returns status 2. A
// scalar result goes through a trailing pointer.
// CHECK:      @[[MESSAGE:exg_message_[0-9]+]]("{{.*}}lower-abi.mlir{{.*}}: it must hold\00")
// CHECK:      llvm.func internal @exg_graph_check
// CHECK-SAME:   %[[OK:[^:]+]]: i1, %[[RESULT:.+]]: !llvm.ptr) -> i32
// CHECK:        cf.cond_br %[[OK]], ^{{.+}}, ^[[FAIL:.+]]
// CHECK:        llvm.store %[[OK]], %[[RESULT]]
// CHECK:      ^[[FAIL]]:
// CHECK:        %[[TEXT:.+]] = llvm.mlir.addressof @[[MESSAGE]]
// CHECK:        llvm.store %[[TEXT]]
// CHECK:        %[[UNPREDICTABLE:.+]] = llvm.mlir.constant(2 : i32)
// CHECK-NEXT:   llvm.return %[[UNPREDICTABLE]]
exg.graph private @check(%ok: i1) -> i1 {
  exg.require %ok, "it must hold"
  exg.return %ok : i1
}

// The caller passes a failure on.
// CHECK-LABEL: llvm.func @exg_entry_caller
// CHECK:         %[[STATUS:.+]] = llvm.call @exg_graph_check
// CHECK:         llvm.icmp "eq" %[[STATUS]]
// CHECK:         llvm.return %[[STATUS]]
exg.graph @caller(%box: memref<i1>) {
  %ok = memref.load %box[] : memref<i1>
  %r = exg.call @check(%ok) : (i1) -> i1
  exg.return
}

// -----

// CHECK: llvm.func @exg_graph_narrow({{.*}}, i1 {llvm.zeroext}, i8 {llvm.signext}, i64, f32) -> i32
exg.graph private @narrow(i1, i8, i64, f32)
