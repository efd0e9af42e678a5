// RUN: exg-opt %s --allow-unregistered-dialect --exg-to-memref --split-input-file --verify-diagnostics

func.func @through_unknown_region(%x: tensor<?xf32>) {
  %r = "other.region"() ({
    // expected-error-re @below {{this buffer would leak, since 'other.yield' at {{.+}} may keep it}}
    %y = linalg.exp ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
    "other.yield"(%y) : (tensor<?xf32>) -> ()
  }) : () -> tensor<?xf32>
  "other.use"(%r) : (tensor<?xf32>) -> ()
  return
}

// -----

func.func @freed_by_hand(%n: index) {
  %r = "other.region"() ({
    %y = memref.alloc(%n) {bufferization.manual_deallocation} : memref<?xf32>
    "other.yield"(%y) : (memref<?xf32>) -> ()
  }) : () -> memref<?xf32>
  "other.free"(%r) : (memref<?xf32>) -> ()
  return
}
