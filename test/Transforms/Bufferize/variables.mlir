// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=exg.copy

// A variable becomes a global, and is read and updated where it lies.

!Row = tensor<8xf32>

// CHECK: memref.global @state : memref<8xf32> = dense<0.0
exg.variable @state = dense<0.0> : !Row
exg.variable @other = dense<1.0> : !Row

// CHECK-LABEL: @update
// CHECK-NEXT:    %[[STATE:.+]] = memref.get_global @state
// CHECK-NEXT:    memref.store %{{.+}}, %[[STATE]]
exg.graph @update(%i: index, %v: f32) {
  %old = exg.read @state : !Row
  %new = tensor.insert %v into %old[%i] : !Row
  exg.write @state, %new : !Row
  exg.return
}

// CHECK-LABEL: @updated_in_loop
// CHECK:         %[[STATE:.+]] = memref.get_global @state
// CHECK:         exg.for
// CHECK-NEXT:      memref.store %{{.+}}, %[[STATE]]
exg.graph @updated_in_loop(%n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %old = exg.read @state : !Row
  %new = exg.for %i = %c0 to %n step %c1 carry (%t = %old) : !Row {
    %next = tensor.insert %v into %t[%i] : !Row
    exg.yield %next : !Row
  }
  exg.write @state, %new : !Row
  exg.return
}

// An update that is not written back must leave the variable alone.
// CHECK-LABEL: @local_update
// CHECK:         exg.copy
exg.graph @local_update(%i: index, %v: f32) -> !Row {
  %old = exg.read @state : !Row
  %r = tensor.insert %v into %old[%i] : !Row
  exg.return %r : !Row
}

// CHECK-LABEL: @set_from_input
// CHECK:         exg.copy %arg0 to %{{.+}} because "a variable is written, and
exg.graph @set_from_input(%x: !Row) {
  exg.write @state, %x : !Row
  exg.return
}

// The use of the old value moves ahead of the callee that writes the variable.
// CHECK-LABEL: @read_before_hidden_write
// CHECK:         exg.kernel
// CHECK:         exg.call @update
exg.graph @read_before_hidden_write(%i: index, %v: f32) -> !Row {
  %old = exg.read @state : !Row
  exg.call @update(%i, %v) : (index, f32) -> ()
  %r = math.exp %old : !Row
  exg.return %r : !Row
}

// Here it also needs the new value.
// CHECK-LABEL: @old_and_new
// CHECK:         exg.copy {{.*}} "a variable is read, and
// CHECK:         exg.call @update
exg.graph @old_and_new(%i: index, %v: f32) -> !Row {
  %old = exg.read @state : !Row
  exg.call @update(%i, %v) : (index, f32) -> ()
  %new = exg.read @state : !Row
  %r = arith.subf %new, %old : !Row
  exg.return %r : !Row
}

// The callee leaves this variable alone.
// CHECK-LABEL: @other_variable
// CHECK:         exg.call @update
// CHECK:         exg.kernel
exg.graph @other_variable(%i: index, %v: f32) -> !Row {
  %old = exg.read @other : !Row
  exg.call @update(%i, %v) : (index, f32) -> ()
  %new = exg.read @state : !Row
  %r = arith.subf %new, %old : !Row
  exg.return %r : !Row
}
