// RUN: exg-opt %s --exg-bufferize --split-input-file --verify-diagnostics

// expected-error @below {{has open extents that nothing checks; run exg-import and exg-check-extents first}}
exg.graph @dynamic(%x: tensor<?xf32>) {
  exg.return
}

// -----

exg.graph @unexpanded(%x: tensor<4xi32>) {
  // expected-error @below {{has no buffer form; run exg-expand-sequences first}}
  %r = exg.gather %x[%x] axis 0 : tensor<4xi32>, tensor<4xi32> -> tensor<4xi32>
  exg.return
}

// -----

exg.graph @no_interface(%x: tensor<f32>) {
  // expected-error @below {{lacks a BufferizableOpInterface}}
  %r = tosa.exp %x : (tensor<f32>) -> tensor<f32>
  exg.return
}

// -----

exg.graph @recursion() {
  // expected-error @below {{recursion is not supported}}
  exg.call @recursion() : () -> ()
  exg.return
}

// -----

// expected-error @below {{which has no dense buffer; run sparsification first}}
func.func @sparse(%x: tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>) {
  return
}

// -----

// expected-error @below {{whose elements no buffer can hold}}
func.func @elements(%x: tensor<4x!exg.token>) {
  return
}

// -----

// expected-error @below {{asks for a layout for argument #0, but its rank is not known}}
func.func @layout(%x: tensor<*xf32> {bufferization.buffer_layout = strided<[2]>}) {
  return
}

// -----

func.func @dynamic_exg_op(%x: tensor<?xf32>) {
  // expected-error @below {{has 'tensor<?xf32>', which has no static size in bytes}}
  %r = exg.after %x, [] : tensor<?xf32>
  return
}

// -----

exg.graph @tensor_condition(%flag: tensor<i1>) {
  // expected-error @below {{has no buffer form; run exg-expand-sequences first}}
  exg.if %flag : tensor<i1> {
    exg.yield
  } else {
    exg.yield
  }
  exg.return
}

// -----

func.func private @callee(tensor<f32>)
func.func @address() {
  // expected-error @below {{takes the address of a function on tensors; call it directly}}
  %f = func.constant @callee : (tensor<f32>) -> ()
  return
}

// -----

func.func @other_layout(%x: tensor<4xf32>) {
  // expected-error @below {{needs a copy of type 'memref<4xf32, strided<[-1]>>', but no allocation has that layout}}
  %m = bufferization.to_buffer %x : tensor<4xf32> to memref<4xf32, strided<[-1]>>
  return
}

// -----

// expected-error @below {{calls itself, which is not supported; write it as a loop}}
exg.graph @recursion_through_function() {
  func.call @back() : () -> ()
  exg.return
}
func.func private @back() {
  exg.call @recursion_through_function() : () -> ()
  return
}

// -----

func.func private @callee() -> tensor<f32>
// expected-error @below {{passes tensors where they cannot be bufferized}}
%x = func.call @callee() : () -> tensor<f32>
