// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @matmul_c1_result(%x: tensor<3xf32>, %y: tensor<3xf64>) {
  // expected-error @below {{inferred type(s) 'tensor<f64>' are incompatible with return type(s)}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.matmul %x, %y : tensor<3xf32>, tensor<3xf64> -> tensor<f32>
  exg.return
}

// -----

exg.graph @matmul_c1_elements(%x: tensor<3xf32>, %y: tensor<3xi32>) {
  // expected-error @below {{none of the element types 'f32', 'i32' holds all values of the others}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.matmul %x, %y : tensor<3xf32>, tensor<3xi32> -> tensor<f32>
  exg.return
}

// -----

exg.graph @matmul_c1_rank(%x: tensor<f32>, %y: tensor<3xf32>) {
  // expected-error @below {{expected operands of rank 1 or more}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.matmul %x, %y : tensor<f32>, tensor<3xf32> -> tensor<f32>
  exg.return
}

// -----

exg.graph @matmul_c2(%x: tensor<2x3xf32>, %y: tensor<4x5xf32>) {
  // expected-error @below {{the left operand has 3 columns, but the right has 4 rows}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.matmul %x, %y : tensor<2x3xf32>, tensor<4x5xf32> -> tensor<2x5xf32>
  exg.return
}

// -----

exg.graph @matmul_c3(%x: tensor<2x4x4xf32>, %y: tensor<3x4x4xf32>) {
  // expected-error @below {{the shapes [2] and [3] do not broadcast}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.matmul %x, %y : tensor<2x4x4xf32>, tensor<3x4x4xf32> -> tensor<2x4x4xf32>
  exg.return
}

// -----

exg.graph @conv_c1_elements(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3xf32>,
                            %b: tensor<4xi32>) {
  // expected-error @below {{none of the element types 'f32', 'f32', 'i32' holds}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w bias %b
      : (tensor<1x8x3xf32>, tensor<4x3x3xf32>, tensor<4xi32>) -> tensor<1x6x4xf32>
  exg.return
}

// -----

exg.graph @conv_c1_ranks(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3x3xf32>) {
  // expected-error @below {{but got ranks 3 and 4}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w : (tensor<1x8x3xf32>, tensor<4x3x3x3xf32>) -> tensor<1x6x4xf32>
  exg.return
}

// -----

exg.graph @conv_c1_no_window(%x: tensor<1x3xf32>, %w: tensor<4x3xf32>) {
  // expected-error @below {{at least 3, but got ranks 2 and 2}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w : (tensor<1x3xf32>, tensor<4x3xf32>) -> tensor<1x4xf32>
  exg.return
}

// -----

exg.graph @conv_c2_count(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3xf32>) {
  // expected-error @below {{in 'strides', but got 2}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w strides [1, 1]
      : (tensor<1x8x3xf32>, tensor<4x3x3xf32>) -> tensor<1x6x4xf32>
  exg.return
}

// -----

exg.graph @conv_c2_stride(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3xf32>) {
  // expected-error @below {{expected the entries of 'strides' to lie in [1,}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w strides [0]
      : (tensor<1x8x3xf32>, tensor<4x3x3xf32>) -> tensor<1x6x4xf32>
  exg.return
}

// -----

exg.graph @conv_c2_dilation(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3xf32>) {
  // expected-error @below {{expected the entries of 'dilations' to lie in [1,}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w dilations [0]
      : (tensor<1x8x3xf32>, tensor<4x3x3xf32>) -> tensor<1x6x4xf32>
  exg.return
}

// -----

exg.graph @conv_c2_padding(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3xf32>) {
  // expected-error @below {{expected the entries of 'low' to lie in [0,}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w low [-1]
      : (tensor<1x8x3xf32>, tensor<4x3x3xf32>) -> tensor<1x6x4xf32>
  exg.return
}

// -----

exg.graph @conv_c3_empty(%x: tensor<1x8x3xf32>, %w: tensor<4x0x3xf32>) {
  // expected-error @below {{expected the entries of 'window' to lie in [1,}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w : (tensor<1x8x3xf32>, tensor<4x0x3xf32>) -> tensor<1x9x4xf32>
  exg.return
}

// -----

exg.graph @conv_c3_too_wide(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3xf32>) {
  // expected-error @below {{the window spans 9 elements in spatial dimension 0, but the padded input has 8}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w dilations [4]
      : (tensor<1x8x3xf32>, tensor<4x3x3xf32>) -> tensor<1x6x4xf32>
  exg.return
}

// -----

exg.graph @conv_c4_filters(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3xf32>) {
  // expected-error @below {{cannot split 4 filters into 3 groups}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w groups 3
      : (tensor<1x8x3xf32>, tensor<4x3x3xf32>) -> tensor<1x6x4xf32>
  exg.return
}

// -----

exg.graph @conv_c4_no_groups(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3xf32>) {
  // expected-error @below {{cannot split 4 filters into 0 groups}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w groups 0
      : (tensor<1x8x3xf32>, tensor<4x3x3xf32>) -> tensor<1x6x4xf32>
  exg.return
}

// -----

exg.graph @conv_c4_channels(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3xf32>) {
  // expected-error @below {{the input has 3 channels, but the filter takes 3 in each of 2 groups}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w groups 2
      : (tensor<1x8x3xf32>, tensor<4x3x3xf32>) -> tensor<1x6x4xf32>
  exg.return
}

// -----

exg.graph @conv_c5(%x: tensor<1x8x3xf32>, %w: tensor<4x3x3xf32>, %b: tensor<1xf32>) {
  // expected-error @below {{expected a bias of shape [4], but got [1]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.conv %x, %w bias %b
      : (tensor<1x8x3xf32>, tensor<4x3x3xf32>, tensor<1xf32>) -> tensor<1x6x4xf32>
  exg.return
}

// -----

exg.graph @pool_c1_rank(%x: tensor<1x3xf32>) {
  // expected-error @below {{expected an input of rank 3 or more}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.pool max %x window [] : tensor<1x3xf32> -> tensor<1x3xf32>
  exg.return
}

// -----

exg.graph @pool_c1_average(%x: tensor<1x8x3xi32>) {
  // expected-error @below {{'average' is not defined on 'i32'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.pool average %x window [2] : tensor<1x8x3xi32> -> tensor<1x7x3xi32>
  exg.return
}

// -----

exg.graph @pool_c2(%x: tensor<1x8x8x3xf32>) {
  // expected-error @below {{expected 2 entries in 'window', but got 1}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.pool max %x window [2] : tensor<1x8x8x3xf32> -> tensor<1x7x7x3xf32>
  exg.return
}

// -----

exg.graph @pool_c3_empty(%x: tensor<1x8x3xf32>) {
  // expected-error @below {{expected the entries of 'window' to lie in [1,}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.pool max %x window [0] : tensor<1x8x3xf32> -> tensor<1x9x3xf32>
  exg.return
}

// -----

exg.graph @pool_c3_too_wide(%x: tensor<1x8x3xf32>) {
  // expected-error @below {{the window spans 10 elements in spatial dimension 0, but the padded input has 9}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.pool max %x window [10] low [1] : tensor<1x8x3xf32> -> tensor<1x1x3xf32>
  exg.return
}
