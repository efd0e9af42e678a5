// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse --exg-tile=tile-bytes=4096 \
// RUN:   | FileCheck %s

!Tokens = tensor<256x4xf32>
!Scores = tensor<256x256xf32>

// The first stretch takes as many keys and values as it has rows, and the last
// takes all.
// CHECK-LABEL: @causal
// CHECK:         exg.for %{{.+}} = %c0{{.*}} to %c[[#END:]] step
// CHECK:           tensor.extract_slice %arg1[0, 0] {{\[}}[[#END]], 4]
// CHECK:           tensor.extract_slice %arg2[0, 0] {{\[}}[[#END]], 4]
// CHECK:         exg.for %{{.+}} = %c[[#END]]{{.*}} to
// CHECK:         exg.for %{{.+}} to %c256{{.*}} step
// CHECK-NOT:       tensor.extract_slice %arg{{[12]}}[
// CHECK:         exg.return
exg.graph @causal(%q: !Tokens, %k: !Tokens, %v: !Tokens) -> !Tokens {
  %r = exg.attention %q, %k, %v causal : (!Tokens, !Tokens, !Tokens) -> !Tokens
  exg.return %r : !Tokens
}

// So it is for a mask that is computed from indices, and added.
// CHECK-LABEL: @index_mask
// CHECK:         exg.for %{{.+}} = %c0{{.*}} to %c[[#END:]] step
// CHECK:           tensor.extract_slice %arg1[0, 0] {{\[}}[[#END]], 4]
// CHECK:           tensor.extract_slice %arg2[0, 0] {{\[}}[[#END]], 4]
// CHECK:         exg.for %{{.+}} = %c[[#END]]{{.*}} to
// CHECK:         exg.for %{{.+}} to %c256{{.*}} step
// CHECK-NOT:       tensor.extract_slice %arg{{[12]}}[
// CHECK:         exg.return
exg.graph @index_mask(%q: !Tokens, %k: !Tokens, %v: !Tokens) -> !Tokens {
  %zero = arith.constant 0.0 : f32
  %hidden = arith.constant 0xFF800000 : f32
  %mask = tensor.generate {
  ^bb0(%row: index, %key: index):
    %sees = arith.cmpi ule, %key, %row : index
    %bias = arith.select %sees, %zero, %hidden : f32
    tensor.yield %bias : f32
  } : !Scores
  %r = exg.attention %q, %k, %v mask %mask : (!Tokens, !Tokens, !Tokens, !Scores) -> !Tokens
  exg.return %r : !Tokens
}

// A finite number hides nothing for sure: a score may be larger still.
// CHECK-LABEL: @finite_mask
// CHECK:         exg.for %{{.+}} = %c0{{.*}} to %c256 step
// CHECK-NOT:       tensor.extract_slice %arg{{[12]}}[
// CHECK-NOT:     exg.for
exg.graph @finite_mask(%q: !Tokens, %k: !Tokens, %v: !Tokens) -> !Tokens {
  %zero = arith.constant 0.0 : f32
  %hidden = arith.constant -1.0e30 : f32
  %mask = tensor.generate {
  ^bb0(%row: index, %key: index):
    %sees = arith.cmpi ule, %key, %row : index
    %bias = arith.select %sees, %zero, %hidden : f32
    tensor.yield %bias : f32
  } : !Scores
  %r = exg.attention %q, %k, %v mask %mask : (!Tokens, !Tokens, !Tokens, !Scores) -> !Tokens
  exg.return %r : !Tokens
}

// Only the end of a row is left out.
// CHECK-LABEL: @hidden_start
// CHECK:         exg.for %{{.+}} = %c0{{.*}} to %c256 step
// CHECK-NOT:       tensor.extract_slice %arg{{[12]}}[
// CHECK-NOT:     exg.for
exg.graph @hidden_start(%q: !Tokens, %k: !Tokens, %v: !Tokens) -> !Tokens {
  %zero = arith.constant 0.0 : f32
  %hidden = arith.constant 0xFF800000 : f32
  %mask = tensor.generate {
  ^bb0(%row: index, %key: index):
    %sees = arith.cmpi uge, %key, %row : index
    %bias = arith.select %sees, %zero, %hidden : f32
    tensor.yield %bias : f32
  } : !Scores
  %r = exg.attention %q, %k, %v mask %mask : (!Tokens, !Tokens, !Tokens, !Scores) -> !Tokens
  exg.return %r : !Tokens
}

// CHECK-LABEL: @mask_at_run_time
// CHECK:         exg.for %{{.+}} = %c0{{.*}} to %c256 step
// CHECK-NOT:       tensor.extract_slice %arg{{[12]}}[
// CHECK-NOT:     exg.for
exg.graph @mask_at_run_time(%q: !Tokens, %k: !Tokens, %v: !Tokens, %mask: !Scores) -> !Tokens {
  %r = exg.attention %q, %k, %v mask %mask : (!Tokens, !Tokens, !Tokens, !Scores) -> !Tokens
  exg.return %r : !Tokens
}
