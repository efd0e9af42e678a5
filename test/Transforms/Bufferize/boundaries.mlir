// RUN: exg-opt %s --exg-bufferize | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: exg-opt %s --exg-bufferize='return-in-place buffer-alignment=32' | FileCheck %s --check-prefixes=CHECK,IN-PLACE
// RUN: exg-opt %s --exg-bufferize='return-in-place writable-arguments' | FileCheck %s --check-prefix=WRITABLE
// RUN: exg-opt %s --exg-bufferize='buffer-results-to-out-params add-result-attr' | FileCheck %s --check-prefix=OUT
// RUN: exg-opt %s --exg-bufferize='return-in-place function-boundary-type-conversion=fully-dynamic-layout-map' \
// RUN:   | FileCheck %s --check-prefix=STRIDED
// RUN: exg-opt %s --exg-bufferize='return-in-place function-boundary-type-conversion=infer-layout-map' \
// RUN:   | FileCheck %s --check-prefix=INFER
// RUN: exg-opt %s --exg-bufferize=bufferize-function-boundaries=false | FileCheck %s --check-prefix=TENSORS
// RUN: not exg-opt %s --exg-bufferize=buffer-alignment=48 2>&1 | FileCheck %s --check-prefix=ODD

// ODD: buffer-alignment is 48, which is no power of two

!T = tensor<8xf32>

// CHECK-LABEL:    @update(
// PLAIN:            memref.copy
// IN-PLACE-SAME:    -> (memref<8xf32> {bufferize.aliases = 0 : i64})
// IN-PLACE-NOT:     memref.{{alloc|copy}}
// IN-PLACE:         return %arg0
// TENSORS-LABEL:  @update(%arg0: tensor<8xf32>
// TENSORS:          bufferization.to_buffer %arg0 read_only
// TENSORS:          memref.copy
// TENSORS:          %[[RESULT:.+]] = bufferization.to_tensor
// TENSORS:          return %[[RESULT]]
func.func @update(%x: !T {bufferization.writable = true}, %v: f32, %i: index) -> !T {
  %y = tensor.insert %v into %x[%i] : !T
  return %y : !T
}

// A fill does not read its destination, but still goes there.
// CHECK-LABEL:    @fill(
// IN-PLACE:         memref.alloc() {alignment = 32 : i64}
// WRITABLE-LABEL: @fill(
// WRITABLE-NEXT:    linalg.fill {{.*}} outs(%arg0
// WRITABLE-NEXT:    return %arg0
// OUT-LABEL:      @fill(%arg0: memref<8xf32>, %arg1: f32, %arg2: memref<8xf32> {bufferize.result}) {
// OUT-NEXT:         linalg.fill {{.*}} outs(%arg2
// STRIDED-LABEL:  @fill(%arg0: memref<8xf32, strided<[?], offset: ?>>, %arg1: f32) -> memref<8xf32, strided<[?], offset: ?>>
// INFER-LABEL:    @fill(%arg0: memref<8xf32, strided<[?], offset: ?>>, %arg1: f32) -> memref<8xf32> {
func.func @fill(%x: !T, %v: f32) -> !T {
  %y = linalg.fill ins(%v : f32) outs(%x : !T) -> !T
  return %y : !T
}

// WRITABLE-LABEL: @read_only(
// WRITABLE:         memref.copy
func.func @read_only(%x: !T {bufferization.writable = false}) -> !T {
  return %x : !T
}

// Only a result with strides can be part of an argument.
// IN-PLACE-LABEL: @part(
// IN-PLACE:         memref.copy
// STRIDED-LABEL:  @part({{.*}}{bufferize.aliases = 0 : i64})
// STRIDED-NOT:      memref.copy
// STRIDED:          return
func.func @part(%x: !T {bufferization.writable = true}, %i: index) -> tensor<2xf32> {
  %y = tensor.extract_slice %x[%i] [2] [1] : !T to tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @laid_out(%arg0: memref<8xf32, strided<[2]>>, %arg1: index)
// CHECK-NEXT:    memref.load %arg0
func.func @laid_out(%x: !T {bufferization.buffer_layout = strided<[2]>}, %i: index) -> f32 {
  %v = tensor.extract %x[%i] : !T
  return %v : f32
}

// CHECK-LABEL: @calls_laid_out(
// CHECK:         %[[FLAT:.+]] = memref.alloc() {{.*}}: memref<15xf32>
// CHECK:         %[[VIEW:.+]] = memref.reinterpret_cast %[[FLAT]]
// CHECK:         memref.copy %arg0, %[[VIEW]]
// CHECK:         call @laid_out(%[[VIEW]]
func.func @calls_laid_out(%x: !T, %i: index) -> f32 {
  %v = call @laid_out(%x, %i) : (!T, index) -> f32
  return %v : f32
}

// STRIDED-LABEL: @passes_slice(
// STRIDED-NOT:     memref.copy
// STRIDED:         call @fill
// OUT-LABEL:     @passes_slice({{.*}}, %arg2: memref<8xf32> {bufferize.result})
// OUT:             call @fill(%{{.+}}, %arg1, %arg2)
func.func @passes_slice(%x: tensor<16xf32>, %v: f32) -> !T {
  %part = tensor.extract_slice %x[0] [8] [2] : tensor<16xf32> to !T
  %y = call @fill(%part, %v) : (!T, f32) -> !T
  return %y : !T
}

// A caller cannot size this output, so it calls a private version.
// OUT-LABEL: func.func private @sized_0(%arg0: index, %arg1: f32) -> memref<?xf32>
// OUT-LABEL: func.func @sized(%arg0: index, %arg1: f32, %arg2: memref<?xf32> {bufferize.result})
// OUT:         call @sized_0
func.func @sized(%n: index, %v: f32) -> tensor<?xf32> {
  %y = tensor.splat %v[%n] : tensor<?xf32>
  return %y : tensor<?xf32>
}
func.func @calls_sized(%n: index, %v: f32) -> f32 {
  %y = call @sized(%n, %v) : (index, f32) -> tensor<?xf32>
  %last = tensor.extract %y[%n] : tensor<?xf32>
  return %last : f32
}

// OUT: func.func private @external(memref<8xf32>, memref<8xf32> {bufferize.result})
func.func private @external(!T) -> !T
