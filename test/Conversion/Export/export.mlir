// RUN: exg-opt %s --split-input-file --exg-export | FileCheck %s --implicit-check-not=exg.

// CHECK-LABEL: func.func @inputs(
// CHECK-SAME:    %{{.+}}: tensor<4xf32> {bufferization.writable = false},
// CHECK-SAME:    %{{.+}}: tensor<4xf32> {bufferization.writable = true})
// CHECK:         call @soften(
// CHECK:       func.func private @soften(%{{.+}}: tensor<4xf32>)
// CHECK:         math.exp
exg.graph @inputs(%kept: tensor<4xf32>, %given: tensor<4xf32> {exg.donated}) -> tensor<4xf32> {
  %y = exg.call @soften(%kept) : (tensor<4xf32>) -> tensor<4xf32>
  exg.return %y : tensor<4xf32>
}
exg.graph private @soften(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = exg.softmax %x axis 0 : tensor<4xf32> -> tensor<4xf32>
  exg.return %y : tensor<4xf32>
}

// -----

// One value is forwarded once, however many carries it fills.
// CHECK-LABEL: func.func @forwarded_twice(
// CHECK:         %[[LOOP:.+]] = scf.while
// CHECK:           %[[GO:.+]] = tensor.extract
// CHECK:           scf.condition(%[[GO]]) %{{[a-z0-9]+}} : i32
// CHECK:         ^bb0(%[[BOTH:.+]]: i32):
// CHECK:           arith.addi %[[BOTH]], %[[BOTH]]
// CHECK:         return %[[LOOP]], %[[LOOP]]
exg.graph @forwarded_twice(%go: tensor<i1>, %x: i32, %y: i32) -> (i32, i32) {
  %r:2 = exg.while (%a = %x, %b = %y) : i32, i32 {
    exg.condition(%go : tensor<i1>) %b, %b : i32, i32
  } do (%a, %b) {
    %sum = arith.addi %a, %b : i32
    exg.yield %a, %sum : i32, i32
  }
  exg.return %r#0, %r#1 : i32, i32
}

// -----

// CHECK-LABEL: func.func @counted(
// CHECK:         scf.for
// CHECK:           cf.assert %{{.+}}, "no"
// CHECK:         scf.while (%[[GO:.+]] = %true, %[[I:.+]] = %{{.+}}) : (i1, index) -> index
// CHECK:           %[[BELOW:.+]] = arith.cmpi slt, %[[I]]
// CHECK:           arith.andi %[[GO]], %[[BELOW]]
exg.graph @counted(%low: index, %high: index, %step: index, %go: i1) {
  exg.for %i = %low to %high step %step {
    exg.require %go, "no"
    exg.yield
  }
  exg.for %i = %low to %high step %step {
    exg.condition(%go)
  }
  exg.return
}

// -----

// CHECK:       memref.global @state : memref<4xi32> = dense<1>
// CHECK-LABEL: func.func @swap(
// CHECK:         memref.copy %{{.+}}, %[[COPY:.+]] :
// CHECK:         %[[OLD:.+]] = bufferization.to_tensor %[[COPY]] restrict writable
// CHECK:         bufferization.materialize_in_destination
// CHECK:         call @wait(%[[OLD]], %true) : (tensor<4xi32>, i1)
exg.variable @state = dense<1> : tensor<4xi32>
exg.graph @swap(%new: tensor<4xi32>) -> tensor<4xi32> {
  %old = exg.read @state : tensor<4xi32>
  %done = exg.write @state, %new : tensor<4xi32> -> !exg.token
  %y = exg.call @wait(%old, %done) : (tensor<4xi32>, !exg.token) -> tensor<4xi32>
  exg.return %y : tensor<4xi32>
}
exg.graph private @wait(%x: tensor<4xi32>, %token: !exg.token) -> tensor<4xi32> {
  %y = exg.after %x, [%token : !exg.token] : tensor<4xi32>
  exg.return %y : tensor<4xi32>
}

// -----

// The plan stays: one allocation, and a frame for the callee.
// CHECK-LABEL: func.func @planned(
// CHECK:         %[[ARENA:.+]] = memref.alloc() {alignment = 64 : i64, bufferization.manual_deallocation} : memref<128xi8>
// CHECK:         %[[FRAME:.+]] = memref.view %[[ARENA]]
// CHECK:         call @stash(%{{.+}}, %[[FRAME]])
// CHECK:         memref.dealloc %[[ARENA]]
// CHECK:       func.func private @stash(%{{.+}}: memref<4xi32>, %[[OWN:.+]]: memref<16xi8>)
// CHECK:         %[[SLOT:.+]] = memref.view %[[OWN]]
// CHECK:         vector.store
// CHECK:         memref.copy %[[SLOT]]
exg.graph @planned(%x: memref<4xi32> {exg.donated}) {
  %arena = exg.arena : !exg.arena<128>
  %frame = exg.slot %arena[64] : !exg.arena<128> -> memref<16xi8>
  exg.call @stash(%x) frame(%frame : memref<16xi8>) : (memref<4xi32>) -> ()
  exg.return
}
exg.graph private @stash(%x: memref<4xi32> {exg.donated}) {
  %arena = exg.arena : !exg.arena<16>
  %copy = exg.slot %arena[0] : !exg.arena<16> -> memref<4xi32>
  exg.kernel ins(%x : memref<4xi32>) outs(%copy : memref<4xi32>) {
  ^bb0(%a: tensor<4xi32>):
    exg.yield %a : tensor<4xi32>
  }
  exg.copy %copy to %x because "asked for" : memref<4xi32> to memref<4xi32>
  exg.return
}
