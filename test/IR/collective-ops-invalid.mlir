// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @scan_runs_c1_rank(%x: tensor<9xf32>, %length: index) {
  // expected-error @below {{needs an input of rank 3}}
  %sums = exg.scan_runs %x length %length : tensor<9xf32> {
  ^bb0(%earlier: f32, %later: f32):
    exg.yield %later : f32
  }
  exg.return
}

// -----

exg.graph @scan_runs_c1_keys(%x: tensor<1x9x1xf32>, %keys: tensor<1x8x1xi32>, %length: index) {
  // expected-error @below {{shape}}
  %sums = exg.scan_runs %x keys(%keys : tensor<1x8x1xi32>) length %length : tensor<1x9x1xf32> {
  ^bb0(%earlier: f32, %later: f32):
    exg.yield %later : f32
  }
  exg.return
}

// -----

exg.graph @scan_runs_c2(%x: tensor<1x9x1xf32>, %length: index) {
  // expected-error @below {{region}}
  %sums = exg.scan_runs %x length %length : tensor<1x9x1xf32> {
  ^bb0(%earlier: f64, %later: f64):
    exg.yield %later : f64
  }
  exg.return
}

// -----

exg.graph @sort_runs_c1(%x: tensor<9xf32>) {
  // expected-error @below {{needs one or two matrices}}
  %runs = exg.sort_runs %x : tensor<9xf32> -> tensor<9xf32>
  exg.return
}

// -----

exg.graph @sort_runs_c2(%x: tensor<1x9xi1>) {
  // expected-error @below {{cannot sort elements of type 'i1'}}
  %runs = exg.sort_runs %x : tensor<1x9xi1> -> tensor<1x9xi1>
  exg.return
}

// -----

exg.graph @sort_runs_c3(%x: tensor<1x9xf32>) {
  // expected-error @below {{needs results of its inputs' types}}
  %runs = exg.sort_runs %x : tensor<1x9xf32> -> tensor<1x8xf32>
  exg.return
}

// -----

exg.graph @put_c1(%table: tensor<9x9xf32>, %values: tensor<5xf32>, %at: tensor<5xindex>) {
  // expected-error @below {{needs indices for each dimension}}
  %new = exg.put %values into %table[%at] : tensor<5xf32> into tensor<9x9xf32>[tensor<5xindex>]
  exg.return
}

// -----

exg.graph @put_c2(%table: tensor<9xf32>, %values: tensor<5xf32>, %at: tensor<4xindex>) {
  // expected-error @below {{shape}}
  %new = exg.put %values into %table[%at] : tensor<5xf32> into tensor<9xf32>[tensor<4xindex>]
  exg.return
}
