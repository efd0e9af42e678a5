// RUN: exg-opt %s --split-input-file --verify-diagnostics \
// RUN:   --exg-bufferize='allow-return-allocs-from-loops=false buffer-results-to-out-params use-encoding-for-memory-space'

func.func @changing(%x: tensor<?xf32>, %n: index) {
  // expected-error @below {{carries a 'tensor<?xf32>' whose sizes may change, so each trip would allocate}}
  %r = scf.for %i = %n to %n step %n iter_args(%old = %x) -> tensor<?xf32> {
    %new = tensor.empty(%i) : tensor<?xf32>
    scf.yield %new : tensor<?xf32>
  }
  return
}

// -----

func.func private @external() -> tensor<?xf32>
func.func @output_of_unknown_size() {
  // expected-error @below {{must provide an output of 'memref<?xf32>', whose size it cannot know}}
  %x = call @external() : () -> tensor<?xf32>
  return
}

// -----

// expected-error @below {{whose encoding is no memory space}}
func.func @encoding(%x: tensor<4xf32, [1]>) {
  return
}
