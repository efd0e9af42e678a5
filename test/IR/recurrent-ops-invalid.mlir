// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @lstm_c1_elements(%xs: tensor<5x1x3xf32>, %w: tensor<3x8xf32>,
                            %u: tensor<2x8xf32>, %b: tensor<8xf16>, %h: tensor<1x2xf32>,
                            %c: tensor<1x2xf32>) {
  // expected-error @below {{the element types 'f32' and 'f16' differ}}
  // expected-error @below {{failed to infer returned types}}
  %r:3 = exg.lstm %xs, %w, %u, %b, %h, %c
      : (tensor<5x1x3xf32>, tensor<3x8xf32>, tensor<2x8xf32>, tensor<8xf16>,
         tensor<1x2xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>)
  exg.return
}

// -----

exg.graph @lstm_c1_rank(%xs: tensor<5x3xf32>, %w: tensor<3x8xf32>, %u: tensor<2x8xf32>,
                        %b: tensor<8xf32>, %h: tensor<1x2xf32>, %c: tensor<1x2xf32>) {
  // expected-error @below {{expected an input [T, B, I] and states [B, H]}}
  // expected-error @below {{failed to infer returned types}}
  %r:3 = exg.lstm %xs, %w, %u, %b, %h, %c
      : (tensor<5x3xf32>, tensor<3x8xf32>, tensor<2x8xf32>, tensor<8xf32>,
         tensor<1x2xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>)
  exg.return
}

// -----

exg.graph @lstm_c1_weights(%xs: tensor<5x1x3xf32>, %w: tensor<3x6xf32>,
                           %u: tensor<2x8xf32>, %b: tensor<8xf32>, %h: tensor<1x2xf32>,
                           %c: tensor<1x2xf32>) {
  // expected-error @below {{expected operand #1 to have shape [3, 8], but got [3, 6]}}
  // expected-error @below {{failed to infer returned types}}
  %r:3 = exg.lstm %xs, %w, %u, %b, %h, %c
      : (tensor<5x1x3xf32>, tensor<3x6xf32>, tensor<2x8xf32>, tensor<8xf32>,
         tensor<1x2xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>)
  exg.return
}

// -----

exg.graph @lstm_c1_batch(%xs: tensor<5x1x3xf32>, %w: tensor<3x8xf32>,
                         %u: tensor<2x8xf32>, %b: tensor<8xf32>, %h: tensor<4x2xf32>,
                         %c: tensor<1x2xf32>) {
  // expected-error @below {{expected operand #4 to have shape [1, 2], but got [4, 2]}}
  // expected-error @below {{failed to infer returned types}}
  %r:3 = exg.lstm %xs, %w, %u, %b, %h, %c
      : (tensor<5x1x3xf32>, tensor<3x8xf32>, tensor<2x8xf32>, tensor<8xf32>,
         tensor<4x2xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>)
  exg.return
}

// -----

exg.graph @gru_c1_recurrence(%xs: tensor<5x1x3xf32>, %w: tensor<3x6xf32>,
                             %u: tensor<3x6xf32>, %b: tensor<6xf32>, %ub: tensor<6xf32>,
                             %h: tensor<1x2xf32>) {
  // expected-error @below {{expected operand #2 to have shape [2, 6], but got [3, 6]}}
  // expected-error @below {{failed to infer returned types}}
  %r:2 = exg.gru %xs, %w, %u, %b, %ub, %h
      : (tensor<5x1x3xf32>, tensor<3x6xf32>, tensor<3x6xf32>, tensor<6xf32>,
         tensor<6xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>)
  exg.return
}

// -----

exg.graph @gru_c1_bias(%xs: tensor<5x1x3xf32>, %w: tensor<3x6xf32>, %u: tensor<2x6xf32>,
                       %b: tensor<6xf32>, %ub: tensor<8xf32>, %h: tensor<1x2xf32>) {
  // expected-error @below {{expected operand #4 to have shape [6], but got [8]}}
  // expected-error @below {{failed to infer returned types}}
  %r:2 = exg.gru %xs, %w, %u, %b, %ub, %h
      : (tensor<5x1x3xf32>, tensor<3x6xf32>, tensor<2x6xf32>, tensor<6xf32>,
         tensor<8xf32>, tensor<1x2xf32>)
      -> (tensor<5x1x2xf32>, tensor<1x2xf32>)
  exg.return
}

// -----

exg.graph @scan_c1_no_input() {
  // expected-error @below {{needs an input to step along}}
  "exg.scan"() <{operandSegmentSizes = array<i32: 0, 0>}> ({ exg.yield }) : () -> ()
  exg.return
}

// -----

exg.graph @scan_c1_lengths(%xs: tensor<5xf32>, %ys: tensor<4xf32>) {
  // expected-error @below {{but input #1 is 'tensor<4xf32>'}}
  exg.scan (%xs, %ys : tensor<5xf32>, tensor<4xf32>) {
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    exg.yield
  }
  exg.return
}

// -----

exg.graph @scan_c1_rank(%x: tensor<f32>) {
  // expected-error @below {{but input #0 is 'tensor<f32>'}}
  exg.scan (%x : tensor<f32>) { exg.yield }
  exg.return
}

// -----

exg.graph @scan_c2(%xs: tensor<5xf32>) {
  // expected-error @below {{expects region argument #0 to be 'tensor<f32>', but it is 'tensor<1xf32>'}}
  exg.scan (%xs : tensor<5xf32>) {
  ^bb0(%x: tensor<1xf32>):
    exg.yield
  }
  exg.return
}

// -----

exg.graph @scan_c3_terminator(%xs: tensor<5xf32>) {
  // expected-error @below {{expects its body to end in 'exg.yield'}}
  exg.scan (%xs : tensor<5xf32>) {
  ^bb0(%x: tensor<f32>):
    llvm.unreachable
  }
  exg.return
}

// -----

exg.graph @scan_c3_carry(%xs: tensor<5xf32>, %n: i32) {
  %r = exg.scan (%xs : tensor<5xf32>) carry (%n : i32) -> i32 {
  ^bb0(%x: tensor<f32>, %a: i32):
    // expected-error @below {{expects carried value #0 to be 'i32', but it is 'tensor<f32>'}}
    exg.yield %x : tensor<f32>
  }
  exg.return
}

// -----

exg.graph @scan_c3_scalar_row(%xs: tensor<5xf32>, %n: i32) {
  %r = exg.scan (%xs : tensor<5xf32>) -> tensor<5xi32> {
  ^bb0(%x: tensor<f32>):
    // expected-error @below {{can stack only tensors, but yields 'i32'}}
    exg.yield %n : i32
  }
  exg.return
}

// -----

exg.graph @scan_c4(%xs: tensor<5xf32>) {
  // expected-error @below {{expects result #0 to be 'tensor<5xf32>', but it is 'tensor<4xf32>'}}
  %r = exg.scan (%xs : tensor<5xf32>) -> tensor<4xf32> {
  ^bb0(%x: tensor<f32>):
    exg.yield %x : tensor<f32>
  }
  exg.return
}
