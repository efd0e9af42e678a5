// Lay out and Tile together keep the scores of an attention from being whole.

// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-assign-layouts --exg-fuse \
// RUN:   --exg-tile=tile-bytes=65536 | FileCheck %s --implicit-check-not='-> tensor<1024x1024xf32>'

!Tokens = tensor<1024x16xf32>
!Turned = tensor<16x1024xf32>
!Scores = tensor<1024x1024xf32>

// The result would have the scores packed. The values are packed instead.
// CHECK-LABEL: @result_transposed
// CHECK:         exg.for
exg.graph @result_transposed(%q: !Tokens, %k: !Turned, %v: !Turned) -> !Turned {
  %s = exg.matmul %q, %k : !Tokens, !Turned -> !Scores
  %w = exg.softmax %s axis 1 : !Scores -> !Scores
  %t = exg.transpose %w [1, 0] : !Scores -> !Scores
  %y = exg.matmul %v, %t : !Turned, !Scores -> !Turned
  exg.return %y : !Turned
}

// A tile of columns takes whole panels of the queries.
// CHECK-LABEL: @down_the_columns
// CHECK:         exg.for
// CHECK:           tensor.extract_slice {{.*}} : tensor<128x16x8xf32> to tensor<{{[0-9]+}}x16x8xf32>
exg.graph @down_the_columns(%q: !Turned, %k: !Tokens, %v: !Turned) -> !Turned {
  %s = exg.matmul %k, %q : !Tokens, !Turned -> !Scores
  %w = exg.softmax %s axis 0 : !Scores -> !Scores
  %y = exg.matmul %v, %w : !Turned, !Scores -> !Turned
  exg.return %y : !Turned
}

// An update of something else does not end a chain.
// CHECK-LABEL: @cache_updated_in_between
// CHECK:         tensor.insert_slice
// CHECK:         exg.for
exg.graph @cache_updated_in_between(%q: !Tokens, %k: !Turned, %v: !Tokens, %row: tensor<1x16xf32>)
    -> !Tokens {
  %s = exg.matmul %q, %k : !Tokens, !Turned -> !Scores
  %w = exg.softmax %s axis 1 : !Scores -> !Scores
  %new = tensor.insert_slice %row into %v[9, 0] [1, 16] [1, 1] : tensor<1x16xf32> into !Tokens
  %y = exg.matmul %w, %new : !Scores, !Tokens -> !Tokens
  exg.return %y : !Tokens
}
