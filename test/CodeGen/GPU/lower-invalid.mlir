// RUN: exg-opt %s --exg-lower-gpu --split-input-file --verify-diagnostics

exg.graph @value_form(%x: memref<f32>) {
  // expected-error @below {{cannot be lowered; run exg-generate-gpu first}}
  exg.kernel ins(%x : memref<f32>) outs(%x : memref<f32>) {
  ^bb0(%a: tensor<f32>):
    exg.yield %a : tensor<f32>
  }
  exg.return
}

// -----

exg.graph @generated_for_a_cpu(%x: memref<f32>) {
  // expected-error @below {{holds no launch like those of exg-generate-gpu}}
  exg.kernel ins(%x : memref<f32>) outs(%x : memref<f32>) {
  ^bb0(%a: memref<f32>, %b: memref<f32>):
    exg.yield
  }
  exg.return
}

// -----

exg.graph @copy(%x: memref<4xf32>, %y: memref<4xf32>) {
  // expected-error @below {{cannot be lowered; run exg-generate-gpu first}}
  exg.copy %x to %y because "it is asked for" : memref<4xf32> to memref<4xf32>
  exg.return
}

// -----

exg.graph @unplanned() {
  // expected-error @below {{cannot be lowered; run exg-plan-memory first}}
  %a = memref.alloc() : memref<4xf32>
  exg.return
}

// -----

exg.graph private @elsewhere()
exg.graph @external() {
  // expected-error @below {{calls 'elsewhere', which has no body; only a CPU can run that}}
  exg.call @elsewhere() : () -> ()
  exg.return
}

// -----

exg.graph @foreign_effect(%x: memref<4xf32>, %y: memref<4xf32>) {
  // expected-error @below {{has effects that a GPU program cannot have}}
  memref.copy %x, %y : memref<4xf32> to memref<4xf32>
  exg.return
}
