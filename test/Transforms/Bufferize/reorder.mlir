// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=exg.copy

// A read of the old value moves ahead of an update, unless it must come later.

!Row = tensor<8xf32>

exg.variable @state = dense<0.0> : !Row

// CHECK-LABEL: @read_moves
// CHECK:         memref.load
// CHECK:         memref.store
exg.graph private @read_moves(%x: !Row {exg.donated}, %i: index, %j: index, %v: f32) -> (!Row, f32) {
  %new = tensor.insert %v into %x[%i] : !Row
  %old = tensor.extract %x[%j] : !Row
  exg.return %new, %old : !Row, f32
}

// What the read needs moves with it, and so does a branch around it.
// CHECK-LABEL: @branch_moves
// CHECK:         arith.addi
// CHECK:         exg.if
// CHECK:         memref.store
exg.graph private @branch_moves(%x: !Row {exg.donated}, %i: index, %flag: i1, %v: f32) -> (!Row, f32) {
  %new = tensor.insert %v into %x[%i] : !Row
  %j = arith.addi %i, %i : index
  %old = exg.if %flag -> f32 {
    %e = tensor.extract %x[%j] : !Row
    exg.yield %e : f32
  } else {
    exg.yield %v : f32
  }
  exg.return %new, %old : !Row, f32
}

// The place of the read comes from the updated tensor.
// CHECK-LABEL: @read_depends_on_update
// CHECK:         exg.copy {{.*}} "a tensor is updated, and 'tensor.insert' at {{.*}}:[[@LINE+3]]:
// CHECK-SAME:        would overwrite what 'tensor.extract' at {{.*}}:[[@LINE+4]]:
exg.graph private @read_depends_on_update(%x: tensor<8xindex> {exg.donated}, %i: index, %j: index) -> index {
  %new = tensor.insert %j into %x[%i] : tensor<8xindex>
  %k = tensor.extract %new[%j] : tensor<8xindex>
  %old = tensor.extract %x[%k] : tensor<8xindex>
  exg.return %old : index
}

// CHECK-LABEL: @after_tensor
// CHECK:         exg.copy
// CHECK:         memref.store
// CHECK:         exg.after
// CHECK:         memref.load
exg.graph private @after_tensor(%x: !Row {exg.donated}, %i: index, %j: index, %v: f32) -> (!Row, f32) {
  %new = tensor.insert %v into %x[%i] : !Row
  %later = exg.after %x, [%new : !Row] : !Row
  %old = tensor.extract %later[%j] : !Row
  exg.return %new, %old : !Row, f32
}

// CHECK-LABEL: @after_scalar
// CHECK:         exg.copy
// CHECK:         memref.store
// CHECK:         %[[NEW:.+]] = memref.load
// CHECK:         exg.after %{{.+}}, [%[[NEW]] : f32]
// CHECK:         memref.load
exg.graph private @after_scalar(%x: !Row {exg.donated}, %i: index, %j: index, %v: f32) -> (f32, f32) {
  %new = tensor.insert %v into %x[%i] : !Row
  %e = tensor.extract %new[%j] : !Row
  %later = exg.after %x, [%e : f32] : !Row
  %old = tensor.extract %later[%j] : !Row
  exg.return %e, %old : f32, f32
}

// CHECK-LABEL: @scalar_after_tensor
// CHECK:         exg.copy
// CHECK:         memref.store
// CHECK:         %[[LATER:.+]] = exg.after
// CHECK:         memref.load %{{.+}}[%[[LATER]]]
exg.graph private @scalar_after_tensor(%x: !Row {exg.donated}, %i: index, %j: index, %v: f32) -> (!Row, f32) {
  %new = tensor.insert %v into %x[%i] : !Row
  %later = exg.after %j, [%new : !Row] : index
  %old = tensor.extract %x[%later] : !Row
  exg.return %new, %old : !Row, f32
}

// CHECK-LABEL: @after_token
// CHECK:         exg.copy
// CHECK:         math.exp
// CHECK:         exg.after
// CHECK:         memref.load
exg.graph private @after_token(%j: index, %y: !Row) -> f32 {
  %x = exg.read @state : !Row
  %new = math.exp %y : !Row
  %done = exg.write @state, %new : !Row -> !exg.token
  %later = exg.after %j, [%done : !exg.token] : index
  %old = tensor.extract %x[%later] : !Row
  exg.return %old : f32
}

// An order that does not concern the update moves along with the read.
// CHECK-LABEL: @unrelated_after
// CHECK:         math.exp
// CHECK:         exg.after
// CHECK:         memref.load
// CHECK:         memref.store
exg.graph private @unrelated_after(%x: !Row {exg.donated}, %y: !Row, %i: index, %j: index, %v: f32)
    -> (!Row, !Row, f32) {
  %new = tensor.insert %v into %x[%i] : !Row
  %other = math.exp %y : !Row
  %later = exg.after %j, [%other : !Row] : index
  %old = tensor.extract %x[%later] : !Row
  exg.return %new, %other, %old : !Row, !Row, f32
}
