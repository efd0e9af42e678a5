// RUN: exg-opt %s --exg-bufferize --split-input-file --verify-diagnostics

// expected-error @below {{has 'tensor<?xf32>', which has no static size in bytes}}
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

exg.graph @foreign_control_flow(%flag: i1, %x: tensor<f32>) {
  // expected-error @below {{is not exg control flow; run exg-import first}}
  %r = scf.if %flag -> tensor<f32> {
    scf.yield %x : tensor<f32>
  } else {
    scf.yield %x : tensor<f32>
  }
  exg.return
}

// -----

exg.graph @no_interface(%x: tensor<f32>) {
  // expected-error @below {{lacks a usable BufferizableOpInterface}}
  %r = tosa.exp %x : (tensor<f32>) -> tensor<f32>
  exg.return
}

// -----

exg.graph @recursion() {
  // expected-error @below {{recursion is not supported}}
  exg.call @recursion() : () -> ()
  exg.return
}
