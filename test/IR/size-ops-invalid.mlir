// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @extent_c1(%count: index) {
  // expected-error @below {{names a capacity, but has no bound}}
  %n = exg.extent %count capacity "rows"
  exg.return
}

// -----

// expected-error @below {{exg.packed must be a tensor type, on a list of its elements that a list of its sizes follows}}
exg.graph @packed(%x: tensor<8xf32>, %shape: tensor<1xi64>) -> (tensor<8xf32> {exg.packed = tensor<?x2xf32>}, tensor<1xi64>) {
  exg.return %x, %shape : tensor<8xf32>, tensor<1xi64>
}

// -----

// expected-error @below {{exg.bounds must be on a graph, and give an i64 for each name}}
exg.graph @bounds() attributes {exg.bounds = {rows = "many"}} {
  exg.return
}
