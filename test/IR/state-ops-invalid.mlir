// RUN: exg-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{must hold a tensor, but holds 'vector<4xi32>'}}
exg.variable @variable_c1_vector = dense<0> : vector<4xi32>

// -----

// expected-error @below {{must have a name}}
exg.variable @"" = dense<0> : tensor<4xi32> // variable_c2

// -----

exg.graph @variable_inside_graph() {
  // expected-error @below {{expects parent op 'builtin.module'}}
  exg.variable @v = dense<0> : tensor<4xi32>
  exg.return
}

// -----

exg.graph @read_c1_undefined() {
  // expected-error @below {{names @missing, which is not an 'exg.variable'}}
  %x = exg.read @missing : tensor<4xi32>
  exg.return
}

// -----

// expected-note @below {{it holds 'tensor<4xi32>'}}
exg.variable @v = dense<0> : tensor<4xi32>
exg.graph @read_c1_type() {
  // expected-error @below {{accesses @v as 'tensor<4xf32>'}}
  %x = exg.read @v : tensor<4xf32>
  exg.return
}

// -----

exg.graph @write_c1_graph(%x: tensor<4xi32>) {
  // expected-error @below {{names @write_c1_graph, which is not an 'exg.variable'}}
  exg.write @write_c1_graph, %x : tensor<4xi32>
  exg.return
}

// -----

// expected-note @below {{it holds 'tensor<4xi32>'}}
exg.variable @v = dense<0> : tensor<4xi32>
exg.graph @write_c1_type(%x: tensor<5xi32>) {
  // expected-error @below {{accesses @v as 'tensor<5xi32>'}}
  exg.write @v, %x : tensor<5xi32>
  exg.return
}

// -----

// expected-error @below {{exg.lengths must be a dictionary, on a variable with an i64 for each of its entries}}
exg.variable @lengths = dense<0> : tensor<2xi64> {exg.lengths = {cache = 0}}

// -----

exg.variable @cache = dense<0.0> : tensor<8xf32>
// expected-error @below {{exg.lengths gives 1 : i64 for "cache", which is no dimension of a variable of that name}}
exg.variable @lengths = dense<0> : tensor<1xi64> {exg.lengths = {cache = 1}}
