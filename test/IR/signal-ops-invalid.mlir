// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @cumulative_c1(%x: tensor<4xf32>) {
  // expected-error @below {{axis 1 is not a dimension of 'tensor<4xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.cumulative sum %x axis 1 : tensor<4xf32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @cumulative_c2(%x: tensor<4xf32>) {
  // expected-error @below {{expected sum, product, min or max, but got mean}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.cumulative mean %x axis 0 : tensor<4xf32> -> tensor<4xf32>
  exg.return
}

// -----

exg.graph @fft_c1(%x: tensor<4xf32>) {
  // expected-error @below {{axis 1 is not a dimension of 'tensor<4xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %re, %im = exg.fft %x, %x axis 1
      : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>, tensor<4xf32>
  exg.return
}

// -----

exg.graph @fft_c2(%x: tensor<4xf32>, %y: tensor<4xf16>) {
  // expected-error @below {{expected parts of one type, but got 'tensor<4xf32>' and 'tensor<4xf16>'}}
  // expected-error @below {{failed to infer returned types}}
  %re, %im = exg.fft %x, %y axis 0
      : tensor<4xf32>, tensor<4xf16> -> tensor<4xf32>, tensor<4xf32>
  exg.return
}

// -----

exg.graph @resize_c1_axis(%x: tensor<4xf32>) {
  // expected-error @below {{axis 1 is not a dimension of 'tensor<4xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.resize linear %x axis 1 at [0.0] : tensor<4xf32> -> tensor<1xf32>
  exg.return
}

// -----

exg.graph @resize_c1_empty(%x: tensor<0xf32>) {
  // expected-error @below {{cannot resample an empty axis}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.resize linear %x axis 0 at [0.0] : tensor<0xf32> -> tensor<1xf32>
  exg.return
}

// -----

exg.graph @resize_c2_nan(%x: tensor<4xf32>) {
  // expected-error @below {{cannot resample at nan}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.resize linear %x axis 0 at [0x7FF8000000000000] : tensor<4xf32> -> tensor<1xf32>
  exg.return
}

// -----

exg.graph @resize_c2_far(%x: tensor<4xf32>) {
  // expected-error @below {{cannot resample at -2.0}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.resize linear %x axis 0 at [-2.0e12] : tensor<4xf32> -> tensor<1xf32>
  exg.return
}

// -----

exg.graph @resize_c3(%x: tensor<4xi32>) {
  // expected-error @below {{cannot interpolate 'i32'; cast it to a float}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.resize linear %x axis 0 at [0.0] : tensor<4xi32> -> tensor<1xi32>
  exg.return
}

// -----

exg.graph @resize_c4_narrow(%x: tensor<4xf32>) {
  // expected-error @below {{expected a stretch from 1 to twice the size of the axis, but got 5.0}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.resize linear %x axis 0 at [0.0] {stretch = 0.5} : tensor<4xf32> -> tensor<1xf32>
  exg.return
}

// -----

exg.graph @resize_c4_wide(%x: tensor<4xf32>) {
  // expected-error @below {{expected a stretch from 1 to twice the size of the axis, but got 8.5}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.resize linear %x axis 0 at [0.0] {stretch = 8.5} : tensor<4xf32> -> tensor<1xf32>
  exg.return
}
