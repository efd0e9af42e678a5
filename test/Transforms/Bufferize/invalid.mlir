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

// expected-error @below {{whose encoding has no buffer form}}
func.func @encoding(%x: tensor<4xf32, "sparse">) {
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

// expected-error @below {{has unstructured control flow; run lift-cf-to-scf first}}
func.func @unstructured(%x: tensor<f32>) {
  cf.br ^next
^next:
  return
}

// -----

func.func @affine_carry(%x: tensor<f32>) {
  // expected-error @below {{'affine.for' op cannot be bufferized}}
  %r = affine.for %i = 0 to 4 iter_args(%t = %x) -> tensor<f32> {
    affine.yield %t : tensor<f32>
  }
  return
}

// -----

func.func private @callee(tensor<f32>)
func.func @address() {
  // expected-error @below {{takes the address of a function on tensors; call it directly}}
  %f = func.constant @callee : (tensor<f32>) -> ()
  return
}

// -----

func.func @unranked_result(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{cannot return a tensor of unknown rank}}
  return %x : tensor<*xf32>
}

// -----

func.func private @callee(tensor<*xf32>)
func.func @unranked_argument(%x: tensor<*xf32>) {
  // expected-error @below {{may modify argument #0, which has no rank to copy it by}}
  call @callee(%x) : (tensor<*xf32>) -> ()
  return
}

// -----

func.func private @callee(tensor<4xf32>)
func.func @other_memory_space() {
  %x = bufferization.alloc_tensor() {memory_space = 1 : i64} : tensor<4xf32>
  // expected-error @below {{passes a buffer of 'memref<4xf32, 1>', but the callee takes 'memref<4xf32>'}}
  call @callee(%x) : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @unranked_buffer(%m: memref<*xf32>) {
  // expected-error @below {{needs a buffer of known rank}}
  %x = bufferization.to_tensor %m : memref<*xf32> to tensor<*xf32>
  return
}

// -----

func.func @other_layout(%x: tensor<4xf32>) {
  // expected-error @below {{asks for 'memref<4xf32, strided<[2]>>', but the tensor lies in 'memref<4xf32>'}}
  %m = bufferization.to_buffer %x : tensor<4xf32> to memref<4xf32, strided<[2]>>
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
