// RUN: exg-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{exg.dims must have a string for each dimension of argument #0}}
exg.graph @too_few_names(%x: tensor<?x4xf32> {exg.dims = ["n"]}) {
  exg.return
}

// -----

// expected-error @below {{on an index ahead of all other arguments}}
exg.graph @late_dimension(%x: f32, %n: index {exg.open = #exg.open<name = "n", typical = 8>}) {
  exg.return
}

// -----

// expected-error @below {{name an earlier subgraph}}
exg.graph @no_sizes_graph() attributes {exg.sizes = @absent} {
  exg.return
}

// -----

exg.graph @admit_c1(%flag: i1) {
  // expected-error @below {{has 0 numbers, but its message has places for 1}}
  exg.admit %flag, "the length is {}"
  exg.return
}

// -----

exg.graph @reshape_c2(%x: tensor<?x4xf32>) {
  // expected-error @below {{incorrect number of dynamic sizes}}
  %y = exg.reshape %x : tensor<?x4xf32> -> tensor<?xf32>
  exg.return
}

// -----

exg.graph @shelf_c1(%n: index) {
  %arena = exg.arena : !exg.arena<?>
  %late = arith.addi %n, %n : index
  // expected-error @below {{which its size precedes}}
  %shelf = exg.shelf %arena bytes %late : !exg.arena<?>
  exg.return
}

// -----

exg.graph @shelf_c2() {
  %arena = exg.arena : !exg.arena<?>
  // expected-error @below {{must give its bytes if, and only if, its size is '?'}}
  %shelf = exg.shelf %arena : !exg.arena<?>
  exg.return
}

// -----

exg.graph @slot_c4(%n: index) {
  %arena = exg.arena : !exg.arena<?>
  %shelf = exg.shelf %arena bytes %n : !exg.arena<?>
  // expected-error @below {{must take all of a shelf of size '?'}}
  %slot = exg.slot %shelf[0] : !exg.arena<?> -> memref<4xf32>
  exg.return
}
