// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @sequence_c1(%x: f32) {
  // expected-error @below {{expects region argument #0 to be 'f32', but it is 'i32'}}
  exg.sequence "name" (%x) : (f32) -> () {
  ^bb0(%a: i32):
    exg.yield
  }
  exg.return
}

// -----

exg.graph @sequence_c2_terminator(%x: f32) {
  // expected-error @below {{expects its body to end in 'exg.yield'}}
  exg.sequence "name" (%x) : (f32) -> () {
  ^bb0(%a: f32):
    llvm.unreachable
  }
  exg.return
}

// -----

exg.graph @sequence_c2_type(%x: f32) {
  %r = exg.sequence "name" (%x) : (f32) -> i32 {
  ^bb0(%a: f32):
    // expected-error @below {{expects value #0 to be 'i32', but it is 'f32'}}
    exg.yield %a : f32
  }
  exg.return
}

// -----

exg.graph @sequence_capture(%x: f32) {
  // expected-note @below {{required by region isolation constraints}}
  %r = "exg.sequence"() <{label = "name"}> ({
    // expected-error @below {{using value defined outside the region}}
    exg.yield %x : f32
  }) : () -> f32
  exg.return
}
