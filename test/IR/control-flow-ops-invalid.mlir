// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @if_c1_then_type(%flag: i1, %x: f32) {
  %r = exg.if %flag -> f32 {
    // expected-error @below {{expects value #0 to be 'f32', but it is 'i1'}}
    exg.yield %flag : i1
  } else {
    exg.yield %x : f32
  }
  exg.return
}

// -----

exg.graph @if_c1_else_count(%flag: i1, %x: f32) {
  %r = exg.if %flag -> f32 {
    exg.yield %x : f32
  } else {
    // expected-error @below {{expects 1 value, but has 0}}
    exg.yield
  }
  exg.return
}

// -----

exg.graph @if_c1_terminator(%flag: i1) {
  // expected-error @below {{expects region #1 to end in 'exg.yield'}}
  exg.if %flag { exg.yield } else { exg.return }
  exg.return
}

// -----

exg.graph @while_c1_result(%x: i1) {
  // expected-error @below {{expects result #0 to be 'i1', but it is 'f32'}}
  %r = "exg.while"(%x) ({
  ^bb0(%a: i1):
    exg.condition(%a) %a : i1
  }, {
  ^bb0(%a: i1):
    exg.yield %a : i1
  }) : (i1) -> f32
  exg.return
}

// -----

exg.graph @while_c1_argument(%x: i1) {
  // expected-error @below {{expects region argument #0 to be 'i1', but it is 'f32'}}
  %r = "exg.while"(%x) ({
  ^bb0(%a: i1):
    exg.condition(%a) %a : i1
  }, {
  ^bb0(%a: f32):
    exg.yield %x : i1
  }) : (i1) -> i1
  exg.return
}

// -----

exg.graph @while_c2_terminator() {
  // expected-error @below {{expects region #0 to end in 'exg.condition'}}
  exg.while () { exg.yield } do () { exg.yield }
  exg.return
}

// -----

exg.graph @while_c2_count(%x: i1) {
  %r = exg.while (%a = %x) : i1 {
    // expected-error @below {{expects 1 value, but has 0}}
    exg.condition(%a)
  } do (%a) {
    exg.yield %a : i1
  }
  exg.return
}

// -----

exg.graph @while_c3_terminator(%x: i1) {
  // expected-error @below {{expects region #1 to end in 'exg.yield'}}
  exg.while () { exg.condition(%x) } do () { exg.condition(%x) }
  exg.return
}

// -----

exg.graph @while_c3_type(%x: i1, %y: f32) {
  %r = exg.while (%a = %x) : i1 {
    exg.condition(%a) %a : i1
  } do (%a) {
    // expected-error @below {{expects value #0 to be 'i1', but it is 'f32'}}
    exg.yield %y : f32
  }
  exg.return
}

// -----

exg.graph @while_names_too_few(%x: i1) {
  %r:2 = exg.while (%a = %x, %b = %x) : i1, i1 {
    exg.condition(%a) %a, %b : i1, i1
  // expected-error @below {{expected a name for each of the 2 carries, but got 1}}
  } do (%a) {
    exg.yield %a, %a : i1, i1
  }
  exg.return
}

// -----

exg.graph @for_c1_result(%n: index) {
  // expected-error @below {{expects 1 result, but has 0}}
  "exg.for"(%n, %n, %n, %n) ({
  ^bb0(%i: index, %a: index):
    exg.yield %a : index
  }) : (index, index, index, index) -> ()
  exg.return
}

// -----

exg.graph @for_c1_counter(%n: index) {
  // expected-error @below {{expects region argument #0 to be 'index', but it is 'i32'}}
  "exg.for"(%n, %n, %n) ({
  ^bb0(%i: i32):
    exg.yield
  }) : (index, index, index) -> ()
  exg.return
}

// -----

exg.graph @for_c2_yield(%n: index, %x: f32) {
  %r = exg.for %i = %n to %n step %n carry (%a = %x) : f32 {
    // expected-error @below {{expects value #0 to be 'f32', but it is 'index'}}
    exg.yield %i : index
  }
  exg.return
}

// -----

exg.graph @for_c2_condition(%n: index, %flag: i1) {
  exg.for %i = %n to %n step %n {
    // expected-error @below {{expects 0 values, but has 1}}
    exg.condition(%flag) %i : index
  }
  exg.return
}

// -----

func.func @condition_outside_loop(%flag: i1) {
  // expected-error @below {{expects parent op to be one of 'exg.for, exg.while'}}
  exg.condition(%flag)
}

// -----

exg.graph @if_c2_elements(%flag: tensor<2xi1>) {
  // expected-error @below {{'tensor<2xi1>'}}
  exg.if %flag : tensor<2xi1> { exg.yield } else { exg.yield }
  exg.return
}

// -----

exg.graph @if_c2_type(%flag: i32) {
  // expected-error @below {{'i32'}}
  exg.if %flag : i32 { exg.yield } else { exg.yield }
  exg.return
}

// -----

exg.graph @if_c3_count(%flag: i1, %x: f32) {
  // expected-error @below {{expects 1 region argument, but has 0}}
  exg.if %flag ins(%x : f32) {
  ^bb0(%a: f32):
    exg.yield
  } else {
    exg.yield
  }
  exg.return
}

// -----

exg.graph @if_c3_type(%flag: i1, %x: f32) {
  // expected-error @below {{expects region argument #0 to be 'f32', but it is 'i32'}}
  exg.if %flag ins(%x : f32) {
  ^bb0(%a: i32):
    exg.yield
  } else {
  ^bb0(%a: f32):
    exg.yield
  }
  exg.return
}

// -----

exg.graph @condition_c1(%flag: tensor<f32>) {
  // expected-error @below {{'tensor<f32>'}}
  exg.while () { exg.condition(%flag : tensor<f32>) } do () { exg.yield }
  exg.return
}

// -----

exg.graph @if_c1_tensor_count(%go: i1, %x: tensor<2x3xf32>) {
  %r:2 = exg.if %go -> i1, tensor<2x3xf32> {
    exg.yield %go, %x : i1, tensor<2x3xf32>
  } else {
    // expected-error @below {{expects 2 values, but has 1}}
    exg.yield %go : i1
  }
  exg.return
}

// -----

exg.graph @while_c3_tensor_count(%go: i1, %x: tensor<2x3xf32>) {
  %r:2 = exg.while (%a = %go, %b = %x) : i1, tensor<2x3xf32> {
    exg.condition(%a) %a, %b : i1, tensor<2x3xf32>
  } do (%a, %b) {
    // expected-error @below {{expects 2 values, but has 1}}
    exg.yield %go : i1
  }
  exg.return
}

// -----

exg.graph @for_c2_tensor_count(%n: index, %go: i1, %x: tensor<2x3xf32>) {
  %r:2 = exg.for %i = %n to %n step %n carry (%a = %go, %b = %x) : i1, tensor<2x3xf32> {
    // expected-error @below {{expects 2 values, but has 1}}
    exg.yield %go : i1
  }
  exg.return
}

// -----

exg.graph @if_c1_tensor_element_type(%go: i1, %x: tensor<2x3xf32>, %y: tensor<2x3xf16>) {
  %r:2 = exg.if %go -> i1, tensor<2x3xf32> {
    exg.yield %go, %x : i1, tensor<2x3xf32>
  } else {
    // expected-error @below {{expects value #1 to be 'tensor<2x3xf32>', but it is 'tensor<2x3xf16>'}}
    exg.yield %go, %y : i1, tensor<2x3xf16>
  }
  exg.return
}

// -----

exg.graph @while_c3_tensor_element_type(%go: i1, %x: tensor<2x3xf32>, %y: tensor<2x3xf16>) {
  %r:2 = exg.while (%a = %go, %b = %x) : i1, tensor<2x3xf32> {
    exg.condition(%a) %a, %b : i1, tensor<2x3xf32>
  } do (%a, %b) {
    // expected-error @below {{expects value #1 to be 'tensor<2x3xf32>', but it is 'tensor<2x3xf16>'}}
    exg.yield %go, %y : i1, tensor<2x3xf16>
  }
  exg.return
}

// -----

exg.graph @for_c2_tensor_element_type(%n: index, %go: i1, %x: tensor<2x3xf32>, %y: tensor<2x3xf16>) {
  %r:2 = exg.for %i = %n to %n step %n carry (%a = %go, %b = %x) : i1, tensor<2x3xf32> {
    // expected-error @below {{expects value #1 to be 'tensor<2x3xf32>', but it is 'tensor<2x3xf16>'}}
    exg.yield %go, %y : i1, tensor<2x3xf16>
  }
  exg.return
}

// -----

exg.graph @if_c1_tensor_rank(%go: i1, %x: tensor<2x3xf32>, %y: tensor<2x3x1xf32>) {
  %r:2 = exg.if %go -> i1, tensor<2x3xf32> {
    exg.yield %go, %x : i1, tensor<2x3xf32>
  } else {
    // expected-error @below {{expects value #1 to be 'tensor<2x3xf32>', but it is 'tensor<2x3x1xf32>'}}
    exg.yield %go, %y : i1, tensor<2x3x1xf32>
  }
  exg.return
}

// -----

exg.graph @while_c3_tensor_rank(%go: i1, %x: tensor<2x3xf32>, %y: tensor<2x3x1xf32>) {
  %r:2 = exg.while (%a = %go, %b = %x) : i1, tensor<2x3xf32> {
    exg.condition(%a) %a, %b : i1, tensor<2x3xf32>
  } do (%a, %b) {
    // expected-error @below {{expects value #1 to be 'tensor<2x3xf32>', but it is 'tensor<2x3x1xf32>'}}
    exg.yield %go, %y : i1, tensor<2x3x1xf32>
  }
  exg.return
}

// -----

exg.graph @for_c2_tensor_rank(%n: index, %go: i1, %x: tensor<2x3xf32>, %y: tensor<2x3x1xf32>) {
  %r:2 = exg.for %i = %n to %n step %n carry (%a = %go, %b = %x) : i1, tensor<2x3xf32> {
    // expected-error @below {{expects value #1 to be 'tensor<2x3xf32>', but it is 'tensor<2x3x1xf32>'}}
    exg.yield %go, %y : i1, tensor<2x3x1xf32>
  }
  exg.return
}

// -----

exg.graph @if_c1_tensor_dimension(%go: i1, %x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  %r:2 = exg.if %go -> i1, tensor<2x3xf32> {
    exg.yield %go, %x : i1, tensor<2x3xf32>
  } else {
    // expected-error @below {{expects value #1 to be 'tensor<2x3xf32>', but it is 'tensor<2x4xf32>'}}
    exg.yield %go, %y : i1, tensor<2x4xf32>
  }
  exg.return
}

// -----

exg.graph @while_c3_tensor_dimension(%go: i1, %x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  %r:2 = exg.while (%a = %go, %b = %x) : i1, tensor<2x3xf32> {
    exg.condition(%a) %a, %b : i1, tensor<2x3xf32>
  } do (%a, %b) {
    // expected-error @below {{expects value #1 to be 'tensor<2x3xf32>', but it is 'tensor<2x4xf32>'}}
    exg.yield %go, %y : i1, tensor<2x4xf32>
  }
  exg.return
}

// -----

exg.graph @for_c2_tensor_dimension(%n: index, %go: i1, %x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  %r:2 = exg.for %i = %n to %n step %n carry (%a = %go, %b = %x) : i1, tensor<2x3xf32> {
    // expected-error @below {{expects value #1 to be 'tensor<2x3xf32>', but it is 'tensor<2x4xf32>'}}
    exg.yield %go, %y : i1, tensor<2x4xf32>
  }
  exg.return
}

// -----

func.func @yield_in_a_function() {
  // expected-error @below {{expects parent op to be one of}}
  exg.yield
}
