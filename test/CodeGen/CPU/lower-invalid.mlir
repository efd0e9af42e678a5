// RUN: exg-opt %s --exg-lower-cpu --split-input-file --verify-diagnostics

// expected-error @below {{cannot be lowered; run exg-bufferize first}}
exg.variable @variable = dense<0> : tensor<4xi32>

// -----

exg.graph @value_form(%x: memref<f32>) {
  // expected-error @below {{cannot be lowered; run exg-generate-cpu first}}
  exg.kernel ins(%x : memref<f32>) outs(%x : memref<f32>) {
  ^bb0(%a: tensor<f32>):
    exg.yield %a : tensor<f32>
  }
  exg.return
}

// -----

exg.graph @unplanned() {
  // expected-error @below {{cannot be lowered; run exg-plan-memory first}}
  %a = memref.alloc() : memref<4xf32>
  exg.return
}

// -----

// expected-error @below {{has no data}}
memref.global "private" @external : memref<4xf32>

// -----

// expected-error @below {{cannot pass 'memref<?xf32>'}}
exg.graph private @dynamic(%x: memref<?xf32>) {
  exg.return
}

// -----

// expected-error @below {{is an entry point, so it may only take buffers}}
exg.graph @scalar_argument(%x: f32) {
  exg.return
}

// -----

// The plan is checked once more.
exg.graph private @callee() {
  %arena = exg.arena : !exg.arena<8>
  exg.return
}
exg.graph @bad_plan() {
  // expected-error @below {{needs as its frame a slot of 8 bytes}}
  exg.call @callee() : () -> ()
  exg.return
}

// -----

// expected-error @below {{cannot be lowered; run exg-bufferize first}}
exg.graph @tensor_argument(%x: tensor<4xf32>) {
  exg.return
}

// -----

exg.graph @tensor_op() {
  // expected-error @below {{cannot be lowered; run exg-bufferize first}}
  %e = tensor.empty() : tensor<4xf32>
  exg.return
}

// -----

// expected-error @below {{cannot be lowered; run exg-import first}}
func.func @function() {
  return
}

// -----

// expected-error @below {{this module is already lowered}}
module {
  llvm.mlir.global constant @exg_constants(0 : i8) : i8
}
