// RUN: exg-opt %s --allow-unregistered-dialect --exg-bufferize | FileCheck %s --implicit-check-not=memref.copy
// RUN: exg-opt %s --allow-unregistered-dialect --exg-bufferize=unknown-type-conversion=identity-layout-map \
// RUN:   | FileCheck %s --check-prefix=DENSE
// RUN: not exg-opt %s --allow-unregistered-dialect --exg-bufferize=allow-unknown-ops=false 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT

// STRICT: cannot be bufferized: it lacks a BufferizableOpInterface

!T = tensor<4xf32>

// CHECK-LABEL: @chain(
// CHECK-NEXT:    %[[X:.+]] = bufferization.to_tensor %arg0
// CHECK-NEXT:    %[[Y:.+]] = "other.first"(%[[X]])
// CHECK-NEXT:    %[[Z:.+]] = "other.second"(%[[Y]])
// CHECK-NEXT:    %[[BUFFER:.+]] = bufferization.to_buffer %[[Z]] read_only {{.*}} strided<[?], offset: ?>>
// CHECK-NEXT:    memref.load %[[BUFFER]]
// DENSE:         bufferization.to_buffer %{{.+}} read_only : tensor<4xf32> to memref<4xf32>
func.func @chain(%x: !T, %i: index) -> f32 {
  %y = "other.first"(%x) : (!T) -> !T
  %z = "other.second"(%y) : (!T) -> !T
  %v = tensor.extract %z[%i] : !T
  return %v : f32
}

// CHECK-LABEL: @updated_after_a_read(
// CHECK:         "other.print"
// CHECK-NEXT:    memref.store %arg2, %arg0
func.func @updated_after_a_read(%x: !T {bufferization.writable = true}, %i: index, %v: f32) {
  "other.print"(%x) : (!T) -> ()
  %y = tensor.insert %v into %x[%i] : !T
  "other.print"(%y) : (!T) -> ()
  return
}

// The result may turn out to be a view of the operand.
// CHECK-LABEL: @kept_for_a_result(
// CHECK:         memref.copy
func.func @kept_for_a_result(%x: !T {bufferization.writable = true}, %i: index, %v: f32) {
  %view = "other.view"(%x) : (!T) -> !T
  %y = tensor.insert %v into %x[%i] : !T
  "other.print"(%y, %view) : (!T, !T) -> ()
  return
}

// CHECK-LABEL: @region(
// CHECK:         affine.for {{.*}} iter_args(%[[OLD:.+]] = %{{.+}}) -> (tensor<4xf32>)
// CHECK:           bufferization.to_buffer %[[OLD]] read_only
// CHECK:           memref.copy
// CHECK:           memref.store
// CHECK:           %[[NEW:.+]] = bufferization.to_tensor
// CHECK:           affine.yield %[[NEW]]
func.func @region(%x: !T, %v: f32) {
  %r = affine.for %i = 0 to 4 iter_args(%old = %x) -> !T {
    %new = tensor.insert %v into %old[%i] : !T
    affine.yield %new : !T
  }
  "other.print"(%r) : (!T) -> ()
  return
}

// CHECK-LABEL: @opaque_region(
// CHECK:         %[[X:.+]] = bufferization.to_tensor %arg0
// CHECK:         tensor.insert %arg2 into %[[X]]
func.func @opaque_region(%x: !T, %i: index, %v: f32) {
  "other.blocks"() ({
    %y = tensor.insert %v into %x[%i] : !T
    "other.jump"(%y)[^next] : (!T) -> ()
  ^next:
    "other.end"() : () -> ()
  }) : () -> ()
  return
}
