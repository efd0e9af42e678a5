// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @kernel_c1_no_output() {
  // expected-error @below {{needs an output}}
  "exg.kernel"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    exg.yield
  }) : () -> ()
  exg.return
}

// -----

exg.graph @kernel_c1_terminator(%out: memref<f32>) {
  // expected-error @below {{a body that ends in 'exg.yield'}}
  exg.kernel outs(%out : memref<f32>) {
  ^bb0(%o: memref<f32>):
    llvm.unreachable
  }
  exg.return
}

// -----

exg.graph @kernel_c2_value_form(%x: memref<f32>, %out: memref<f32>) {
  // expected-error @below {{expects region argument #0 to be 'tensor<f32>', but it is 'memref<f32>'}}
  exg.kernel ins(%x : memref<f32>) outs(%out : memref<f32>) {
  ^bb0(%a: memref<f32>):
    %e = tensor.empty() : tensor<f32>
    exg.yield %e : tensor<f32>
  }
  exg.return
}

// -----

exg.graph @kernel_c2_buffer_form(%x: memref<f32>, %out: memref<f32>) {
  // expected-error @below {{expects 2 region arguments, but has 1}}
  exg.kernel ins(%x : memref<f32>) outs(%out : memref<f32>) {
  ^bb0(%a: memref<f32>):
    exg.yield
  }
  exg.return
}

// -----

exg.graph @kernel_c3_type(%out: memref<4xf32>) {
  exg.kernel outs(%out : memref<4xf32>) {
    %e = tensor.empty() : tensor<5xf32>
    // expected-error @below {{expects value #0 to be 'tensor<4xf32>', but it is 'tensor<5xf32>'}}
    exg.yield %e : tensor<5xf32>
  }
  exg.return
}

// -----

exg.graph @kernel_c3_result_without_value(%out: tensor<f32>) {
  %r = exg.kernel outs(%out : tensor<f32>) {
  ^bb0(%o: tensor<f32>):
    // expected-error @below {{expects 1 value, but has 0}}
    exg.yield
  } -> tensor<f32>
  exg.return
}

// -----

exg.graph @kernel_c4_position(%x: memref<f32>, %out: memref<f32>) {
  // expected-error @below {{has no input #1 that an output could overwrite}}
  exg.kernel ins(%x : memref<f32>) outs(%out : memref<f32>) in_place [1] {
  ^bb0(%a: memref<f32>, %o: memref<f32>):
    exg.yield
  }
  exg.return
}

// -----

exg.graph @kernel_c4_type(%x: memref<i32>, %out: memref<f32>) {
  // expected-error @below {{has no input #0 that an output could overwrite}}
  exg.kernel ins(%x : memref<i32>) outs(%out : memref<f32>) in_place [0] {
  ^bb0(%a: memref<i32>, %o: memref<f32>):
    exg.yield
  }
  exg.return
}

// -----

exg.graph @kernel_captures(%x: tensor<f32>, %out: memref<f32>) {
  // expected-note @below {{required by region isolation constraints}}
  exg.kernel outs(%out : memref<f32>) {
    // expected-error @below {{using value defined outside the region}}
    exg.yield %x : tensor<f32>
  }
  exg.return
}

// -----

exg.graph @kernel_c5(%x: memref<8xf32>, %out: memref<1xf32>) {
  // expected-error @below {{needs a loop and its trips as a band, and the first of them as its last input}}
  exg.kernel ins(%x : memref<8xf32>) outs(%out : memref<1xf32>) attributes {exg.band = array<i64: 0, 1>} {
  ^bb0(%a: tensor<8xf32>):
    exg.yield %a : tensor<8xf32>
  }
  exg.return
}
