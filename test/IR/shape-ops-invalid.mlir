// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @reshape_c1(%x: tensor<2x3xf32>) {
  // expected-error @below {{has 6 elements, but its result has 5}}
  %r = exg.reshape %x : tensor<2x3xf32> -> tensor<5xf32>
  exg.return
}

// -----

exg.graph @broadcast_c1_extent(%x: tensor<3xf32>) {
  // expected-error @below {{the input of shape [3] does not broadcast to [3, 2]}}
  %r = exg.broadcast %x : tensor<3xf32> -> tensor<3x2xf32>
  exg.return
}

// -----

exg.graph @broadcast_c1_shrinks(%x: tensor<3xf32>) {
  // expected-error @below {{the input of shape [3] does not broadcast to [1]}}
  %r = exg.broadcast %x : tensor<3xf32> -> tensor<1xf32>
  exg.return
}

// -----

exg.graph @transpose_c1_twice(%x: tensor<2x2xf32>) {
  // expected-error @below {{[0, 0] is not a permutation}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.transpose %x [0, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
  exg.return
}

// -----

exg.graph @transpose_c1_count(%x: tensor<2x2xf32>) {
  // expected-error @below {{[0] is not a permutation}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.transpose %x [0] : tensor<2x2xf32> -> tensor<2x2xf32>
  exg.return
}

// -----

exg.graph @transpose_c1_negative(%x: tensor<2x2xf32>) {
  // expected-error @below {{[-1, 0] is not a permutation}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.transpose %x [-1, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
  exg.return
}

// -----

exg.graph @concat_c1_axis(%x: tensor<2xf32>) {
  // expected-error @below {{axis 1 is not a dimension}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.concat %x, %x axis 1 : tensor<2xf32>, tensor<2xf32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @concat_c2_elements(%x: tensor<2xf32>, %y: tensor<2xi32>) {
  // expected-error @below {{the element types 'f32' and 'i32' differ}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.concat %x, %y axis 0 : tensor<2xf32>, tensor<2xi32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @concat_c2_rank(%x: tensor<2xf32>, %y: tensor<2x1xf32>) {
  // expected-error @below {{input #1 is 'tensor<2x1xf32>', which differs}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.concat %x, %y axis 0 : tensor<2xf32>, tensor<2x1xf32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @concat_c2_extent(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  // expected-error @below {{which differs from 'tensor<2x3xf32>' outside axis 0}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.concat %x, %y axis 0 : tensor<2x3xf32>, tensor<2x4xf32> -> tensor<4x3xf32>
  exg.return
}

// -----

exg.graph @pad_c1_count(%x: tensor<4xf32>) {
  // expected-error @below {{in 'low', but got 2}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.pad %x low [1, 1] high [1] : tensor<4xf32> -> tensor<6xf32>
  exg.return
}

// -----

exg.graph @pad_c1_negative(%x: tensor<4xf32>) {
  // expected-error @below {{expected the entries of 'high' to lie in [0, 2147483647], but got -1}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.pad %x low [1] high [-1] : tensor<4xf32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @pad_c2(%x: tensor<4xf32>) {
  // expected-error @below {{the value is 'i32', but the elements are 'f32'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.pad %x low [1] high [1] value (0 : i32) : tensor<4xf32> -> tensor<6xf32>
  exg.return
}

// -----

exg.graph @slice_c1_count(%x: tensor<2x3xf32>) {
  // expected-error @below {{expected 2 entries in 'sizes', but got 1}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.slice %x offsets [0, 0] sizes [1] : tensor<2x3xf32> -> tensor<1xf32>
  exg.return
}

// -----

exg.graph @slice_c1_negative(%x: tensor<4xf32>) {
  // expected-error @below {{expected the entries of 'offsets' to lie in}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.slice %x offsets [-1] sizes [1] : tensor<4xf32> -> tensor<1xf32>
  exg.return
}

// -----

exg.graph @slice_c2(%x: tensor<4xf32>) {
  // expected-error @below {{the box ends at 5 in dimension 0}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.slice %x offsets [2] sizes [3] : tensor<4xf32> -> tensor<3xf32>
  exg.return
}

// -----

exg.graph @concat_c1_no_input() {
  // expected-error @below {{expected at least one input}}
  // expected-error @below {{failed to infer returned types}}
  %r = "exg.concat"() <{axis = 0}> : () -> tensor<0xf32>
  exg.return
}

// -----

exg.graph @reshape_c1_count_overflows(%x: tensor<4294967296x4294967296xf32>) {
  // expected-error @below {{but its result has 0}}
  %r = exg.reshape %x : tensor<4294967296x4294967296xf32> -> tensor<0xf32>
  exg.return
}
