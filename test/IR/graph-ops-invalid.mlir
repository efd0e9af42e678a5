// RUN: exg-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{must have a name}}
exg.graph private @""() // graph_c1

// -----

// expected-error @below {{must end in 'exg.return'}}
exg.graph @graph_wrong_terminator() {
  llvm.unreachable
}

// -----

// expected-error @below {{symbol declaration cannot have public visibility}}
exg.graph @entry_without_body()

// -----

exg.graph @return_c1_count() -> i32 {
  // expected-error @below {{expects 1 value, but has 0}}
  exg.return
}

// -----

exg.graph @return_c1_type(%x: f32) -> i32 {
  // expected-error @below {{expects value #0 to be 'i32', but it is 'f32'}}
  exg.return %x : f32
}

// -----

func.func @return_outside_graph() {
  // expected-error @below {{expects parent op 'exg.graph'}}
  exg.return
}

// -----

exg.graph @call_c1_undefined() {
  // expected-error @below {{calls @missing, which is not an 'exg.graph'}}
  exg.call @missing() : () -> ()
  exg.return
}

// -----

func.func private @function()
exg.graph @call_c1_function() {
  // expected-error @below {{calls @function, which is not an 'exg.graph'}}
  exg.call @function() : () -> ()
  exg.return
}

// -----

exg.graph private @callee(%x: i32) { exg.return }
exg.graph @call_c2_count() {
  // expected-error @below {{expects 1 argument, but has 0}}
  exg.call @callee() : () -> ()
  exg.return
}

// -----

exg.graph private @callee(%x: i32) { exg.return }
exg.graph @call_c2_type(%x: f32) {
  // expected-error @below {{expects argument #0 to be 'i32', but it is 'f32'}}
  exg.call @callee(%x) : (f32) -> ()
  exg.return
}

// -----

exg.graph private @callee(%x: i32) -> i32 { exg.return %x : i32 }
exg.graph @call_c3_type(%x: i32) {
  // expected-error @below {{expects result #0 to be 'i32', but it is 'f32'}}
  %r = exg.call @callee(%x) : (i32) -> f32
  exg.return
}
