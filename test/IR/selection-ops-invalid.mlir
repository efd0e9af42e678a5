// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @compress_c1(%x: tensor<4xf32>, %mask: tensor<4xi1>) {
  // expected-error @below {{axis 1 is not a dimension}}
  // expected-error @below {{failed to infer returned types}}
  %r:2 = exg.compress %x by %mask axis 1 : tensor<4xf32>, tensor<4xi1> -> tensor<?xf32>, tensor<?xi64>
  exg.return
}

// -----

exg.graph @compress_c2(%x: tensor<4xf32>, %mask: tensor<3xi1>) {
  // expected-error @below {{a mask of [3] does not fit axis 0 of [4]}}
  // expected-error @below {{failed to infer returned types}}
  %r:2 = exg.compress %x by %mask axis 0 : tensor<4xf32>, tensor<3xi1> -> tensor<?xf32>, tensor<?xi64>
  exg.return
}

// -----

exg.graph @unique_c1(%x: tensor<4xf32>) {
  // expected-error @below {{axis -1 is not a dimension}}
  // expected-error @below {{failed to infer returned types}}
  %r:4 = exg.unique %x axis -1 : tensor<4xf32> -> tensor<?xf32>, tensor<?xi64>, tensor<4xi64>, tensor<?xi64>
  exg.return
}

// -----

exg.graph @suppress_boxes_c1(%x: tensor<4x3xf32>, %s: tensor<4xf32>, %t: tensor<f32>, %k: index) {
  // expected-error @below {{a box of 4 elements for each of the scores [4], but got [4, 3]}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.suppress_boxes %x, %s overlap %t limit %k : tensor<4x3xf32>, tensor<4xf32>, tensor<f32> -> tensor<?xi64>
  exg.return
}

// -----

exg.graph @suppress_boxes_c2(%x: tensor<4x4xf32>, %s: tensor<4xf32>, %t: tensor<f64>, %k: index) {
  // expected-error @below {{'f64'}}
  // expected-error @below {{failed to infer returned types}}
  %r = exg.suppress_boxes %x, %s overlap %t limit %k : tensor<4x4xf32>, tensor<4xf32>, tensor<f64> -> tensor<?xi64>
  exg.return
}
