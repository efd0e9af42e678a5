// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse --exg-tile=tile-bytes=32 \
// RUN:   | FileCheck %s

!Tokens = tensor<8x1xf32>

// The elements of a constant tell what is hidden. The first tile takes fewer
// keys and values, and the last takes all.
// CHECK-LABEL: @triangle
// CHECK:         tensor.extract_slice %arg1[0, 0] {{\[}}[[KEYS:[1-7]]], 1]
// CHECK:         tensor.extract_slice %arg2[0, 0] {{\[}}[[KEYS]], 1]
// CHECK:         exg.kernel ins({{.*}}%arg2{{[ ,]}}
exg.graph @triangle(%q: !Tokens, %k: !Tokens, %v: !Tokens) -> !Tokens {
  %mask = arith.constant dense<[
    [1, 0, 0, 0, 0, 0, 0, 0],
    [1, 1, 0, 0, 0, 0, 0, 0],
    [1, 1, 1, 0, 0, 0, 0, 0],
    [1, 1, 1, 1, 0, 0, 0, 0],
    [1, 1, 1, 1, 1, 0, 0, 0],
    [1, 1, 1, 1, 1, 1, 0, 0],
    [1, 1, 1, 1, 1, 1, 1, 0],
    [1, 1, 1, 1, 1, 1, 1, 1]]> : tensor<8x8xi1>
  %r = exg.attention %q, %k, %v mask %mask : (!Tokens, !Tokens, !Tokens, tensor<8x8xi1>) -> !Tokens
  exg.return %r : !Tokens
}

// One visible key at the end keeps all before it.
// CHECK-LABEL: @last_key_visible
// CHECK:         exg.for
// CHECK-NOT:       tensor.extract_slice %arg{{[12]}}[
exg.graph @last_key_visible(%q: !Tokens, %k: !Tokens, %v: !Tokens) -> !Tokens {
  %mask = arith.constant dense<[
    [1, 0, 0, 0, 0, 0, 0, 1],
    [1, 1, 0, 0, 0, 0, 0, 1],
    [1, 1, 1, 0, 0, 0, 0, 1],
    [1, 1, 1, 1, 0, 0, 0, 1],
    [1, 1, 1, 1, 1, 0, 0, 1],
    [1, 1, 1, 1, 1, 1, 0, 1],
    [1, 1, 1, 1, 1, 1, 1, 1],
    [1, 1, 1, 1, 1, 1, 1, 1]]> : tensor<8x8xi1>
  %r = exg.attention %q, %k, %v mask %mask : (!Tokens, !Tokens, !Tokens, tensor<8x8xi1>) -> !Tokens
  exg.return %r : !Tokens
}

// Exporters compare constant positions.
// CHECK-LABEL: @compared_positions
// CHECK:         tensor.extract_slice %arg2[0, 0] {{\[[1-7]}}, 1]
exg.graph @compared_positions(%q: !Tokens, %k: !Tokens, %v: !Tokens) -> !Tokens {
  %keys = arith.constant dense<[[0, 1, 2, 3, 4, 5, 6, 7]]> : tensor<1x8xi8>
  %rows = arith.constant dense<[[0], [1], [2], [3], [4], [5], [6], [7]]> : tensor<8x1xi8>
  %mask = exg.elementwise le %keys, %rows : tensor<1x8xi8>, tensor<8x1xi8> -> tensor<8x8xi1>
  %r = exg.attention %q, %k, %v mask %mask : (!Tokens, !Tokens, !Tokens, tensor<8x8xi1>) -> !Tokens
  exg.return %r : !Tokens
}
