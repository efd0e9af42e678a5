// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=exg.copy

// An entry point may overwrite only the inputs that are marked.

!Row = tensor<8xf32>

// CHECK-LABEL: @kept
// CHECK:         exg.copy %arg0 to %{{.+}} because "a tensor is updated, and 'tensor.insert' {{.*}} an input"
exg.graph @kept(%x: !Row, %i: index, %j: index, %v: f32) -> f32 {
  %new = tensor.insert %v into %x[%i] : !Row
  %e = tensor.extract %new[%j] : !Row
  exg.return %e : f32
}

// CHECK-LABEL: @donated
// CHECK-NEXT:    memref.store %{{.+}}, %arg0
exg.graph @donated(%x: !Row {exg.donated}, %i: index, %j: index, %v: f32) -> f32 {
  %new = tensor.insert %v into %x[%i] : !Row
  %e = tensor.extract %new[%j] : !Row
  exg.return %e : f32
}

// A kernel takes it for its own result.
// CHECK-LABEL: @as_scratch
// CHECK-NEXT:    exg.kernel ins(%arg0 : memref<8xf32>) outs(%arg0 :
exg.graph @as_scratch(%x: !Row {exg.donated}, %i: index) -> f32 {
  %new = math.exp %x : !Row
  %e = tensor.extract %new[%i] : !Row
  exg.return %e : f32
}

// A result still ends in its output, with one copy.
// CHECK-LABEL: @returned
// CHECK:         exg.copy %arg0 to %arg3
exg.graph @returned(%x: !Row {exg.donated}, %i: index, %v: f32) -> !Row {
  %new = tensor.insert %v into %x[%i] : !Row
  exg.return %new : !Row
}
