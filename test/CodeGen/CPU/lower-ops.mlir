// RUN: exg-opt %s --exg-lower-cpu | FileCheck %s --implicit-check-not='exg.'

// CHECK-LABEL: @exg_graph_dense_copy
// CHECK-NOT:     scf.for
// CHECK:         %[[BYTES:.+]] = llvm.mlir.constant(96 : i64)
// CHECK-NEXT:    "llvm.intr.memcpy"(%{{.+}}, %{{.+}}, %[[BYTES]])
exg.graph private @dense_copy(%x: memref<4x6xf32>, %y: memref<4x6xf32>) {
  exg.copy %x to %y because "" : memref<4x6xf32> to memref<4x6xf32>
  exg.return
}

// One memcpy for each contiguous row.
!Strided = memref<4x6xf32, strided<[10, 1]>>
// CHECK-LABEL: @exg_graph_strided_copy
// CHECK:         scf.for
// CHECK-NOT:       scf.for
// CHECK:           llvm.getelementptr
// CHECK:           llvm.getelementptr
// CHECK:           %[[BYTES:.+]] = llvm.mlir.constant(24 : i64)
// CHECK-NEXT:      "llvm.intr.memcpy"(%{{.+}}, %{{.+}}, %[[BYTES]])
exg.graph private @strided_copy(%x: !Strided, %y: memref<4x6xf32>) {
  exg.copy %x to %y because "" : !Strided to memref<4x6xf32>
  exg.return
}

// A kernel without loops is inlined.
// CHECK-LABEL: @exg_graph_small_kernel
// CHECK-NOT:     llvm.call
// CHECK:         memref.store
exg.graph private @small_kernel(%v: f32, %out: memref<f32>) {
  exg.kernel ins(%v : f32) outs(%out : memref<f32>) {
  ^bb0(%a: f32, %o: memref<f32>):
    memref.store %a, %o[] : memref<f32>
    exg.yield
  }
  exg.return
}

// One with a loop is a function of a closure and a task number.
// CHECK:      llvm.func internal @[[SERIAL:exg_kernel_[0-9]+]](%{{.+}}: !llvm.ptr, %{{.+}}: i64)
// CHECK-SAME:   no_inline
// CHECK:        scf.for
// CHECK:      @exg_graph_serial_kernel
// CHECK:        llvm.call @[[SERIAL]]
exg.graph private @serial_kernel(%n: index, %out: memref<index>) {
  exg.kernel ins(%n : index) outs(%out : memref<index>) {
  ^bb0(%m: index, %o: memref<index>):
    %c9 = arith.constant 9 : index
    %end = arith.addi %m, %c9 : index
    scf.for %i = %m to %end step %m {
      memref.store %i, %o[] : memref<index>
    }
    exg.yield
  }
  exg.return
}

// A forall becomes a call of the context's parallel-for.
// CHECK:     llvm.func internal @[[TASK:exg_kernel_[0-9]+]]
// CHECK-NOT:   scf.forall
// CHECK:     @exg_graph_parallel_kernel
// CHECK-DAG:   %[[COUNT:.+]] = llvm.mlir.constant(4 : i64)
// CHECK-DAG:   %[[FUNCTION:.+]] = llvm.mlir.addressof @[[TASK]]
// CHECK:       llvm.call %{{.+}}(%{{.+}}, %[[FUNCTION]], %{{.+}}, %[[COUNT]])
exg.graph private @parallel_kernel(%out: memref<4xindex>) {
  exg.kernel outs(%out : memref<4xindex>) {
  ^bb0(%o: memref<4xindex>):
    scf.forall (%i) in (4) {
      memref.store %i, %o[%i] : memref<4xindex>
    }
    exg.yield
  }
  exg.return
}

// An early exit leaves with the values of the trip that took it.
// CHECK-LABEL: @exg_graph_early_exit
// CHECK:         cf.br ^[[HEADER:.+]](
// CHECK:       ^[[HEADER]](%[[I:.+]]: index, %[[A:.+]]: f32):
// CHECK-NEXT:    %[[MORE:.+]] = arith.cmpi slt, %[[I]]
// CHECK-NEXT:    cf.cond_br %[[MORE]], ^{{.+}}, ^[[EXIT:.+]](%[[A]] : f32)
// CHECK:         %[[TWICE:.+]] = arith.addf
// The step is clamped to what is left, so the counter cannot wrap.
// CHECK:         %[[LEFT:.+]] = arith.subi %{{.+}}, %[[I]]
// CHECK-NEXT:    %[[STEP:.+]] = arith.minui %{{.+}}, %[[LEFT]]
// CHECK-NEXT:    %[[NEXT:.+]] = arith.addi %[[I]], %[[STEP]]
// CHECK-NEXT:    cf.cond_br %{{.+}}, ^[[HEADER]](%[[NEXT]], %[[TWICE]] : index, f32), ^[[EXIT]](%[[TWICE]] : f32)
exg.graph private @early_exit(%n: index, %go: i1, %x: f32) -> f32 {
  %r = exg.for %i = %n to %n step %n carry (%a = %x) : f32 {
    %twice = arith.addf %a, %a : f32
    exg.condition(%go) %twice : f32
  }
  exg.return %r : f32
}

// Upstream could not tell which dimension this drops.
!Stepped = memref<2x1xf32, strided<[2, 1], offset: 1>>
// CHECK-LABEL: @exg_graph_ambiguous_subview
// CHECK:         %[[FULL:.+]] = memref.subview {{.*}} to memref<1x2x1xf32,
// CHECK:         memref.reinterpret_cast %[[FULL]] to offset: [1], sizes: [2, 1], strides: [2, 1]
exg.graph private @ambiguous_subview(%x: memref<1x4x1xf32>, %y: memref<2x1xf32>) {
  %part = memref.subview %x[0, 1, 0] [1, 2, 1] [1, 2, 1] : memref<1x4x1xf32> to !Stepped
  exg.copy %part to %y because "" : !Stepped to memref<2x1xf32>
  exg.return
}
