// RUN: exg-opt %s --exg-expand-sequences --exg-fuse | FileCheck %s

// Kernels are left as they are.
// RUN: exg-opt %s --exg-expand-sequences --exg-fuse -o %t
// RUN: exg-opt %t --exg-fuse | diff %t -

!Row = tensor<8xf32>
#same = affine_map<(i) -> (i)>

// A scalar that a body captures becomes an input, unless it is a constant. An
// init that is not read is no input.
// CHECK-LABEL: @captures
// CHECK:         exg.kernel ins(%arg2, %arg0 : f32, tensor<8xf32>) outs
// CHECK:           arith.constant 2.000000e+00 : f32
exg.graph @captures(%x: !Row, %unread: !Row, %scale: f32) -> !Row {
  %two = arith.constant 2.0 : f32
  %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%x : !Row) outs(%unread : !Row) {
  ^bb0(%a: f32, %old: f32):
    %scaled = arith.mulf %a, %scale : f32
    %sum = arith.addf %scaled, %two : f32
    linalg.yield %sum : f32
  } -> !Row
  exg.return %r : !Row
}

// CHECK-LABEL: @table
// CHECK:         %[[TABLE:.+]] = arith.constant dense<[
// CHECK:         exg.kernel ins(%arg0, %[[TABLE]] :
exg.graph @table(%x: tensor<2xf32>) -> tensor<2xf32> {
  %table = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %r = arith.mulf %x, %table : tensor<2xf32>
  exg.return %r : tensor<2xf32>
}

// The sums may replace their init, but not what is summed.
// CHECK-LABEL: @accumulates_in_place
// CHECK:         exg.kernel ins(%arg0, %arg1 : {{.*}} in_place [1] {
exg.graph @accumulates_in_place(%x: tensor<8x8xf32>, %init: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = linalg.matmul ins(%x, %x : tensor<8x8xf32>, tensor<8x8xf32>)
      outs(%init : tensor<8x8xf32>) -> tensor<8x8xf32>
  exg.return %r : tensor<8x8xf32>
}

// CHECK-LABEL: @other_type
// CHECK-NOT:     in_place
exg.graph @other_type(%x: !Row) -> tensor<8xi32> {
  %r = arith.fptosi %x : !Row to tensor<8xi32>
  exg.return %r : tensor<8xi32>
}

// A kernel that also computes is no copy.
// CHECK-LABEL: @transposes_and_computes
// CHECK:         exg.kernel
// CHECK-NOT:     {{copy "|exg.kernel}}
exg.graph @transposes_and_computes(%x: tensor<2x8xf32>) -> tensor<8x2xf32> {
  %t = exg.transpose %x [1, 0] : tensor<2x8xf32> -> tensor<8x2xf32>
  %r = math.exp %t : tensor<8x2xf32>
  exg.return %r : tensor<8x2xf32>
}

// Only the elements that are read are computed.
// CHECK-LABEL: @part_of_a_producer
// CHECK:         exg.kernel ins(%arg0 : tensor<8xf32>) outs(%{{.+}} : tensor<4xf32>)
// CHECK-NOT:     exg.kernel
exg.graph @part_of_a_producer(%x: !Row) -> tensor<4xf32> {
  %a = math.exp %x : !Row
  %part = tensor.extract_slice %a[0] [4] [2] : !Row to tensor<4xf32>
  %r = math.tanh %part : tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// Unlike other work, a fill moves into a loop.
// CHECK-LABEL: @fill_enters_a_loop
// CHECK-NOT:     exg.kernel
// CHECK:         exg.for
// CHECK:           exg.kernel ins(%arg2, %{{.+}} : f32, tensor<8xf32>)
exg.graph @fill_enters_a_loop(%n: index, %x: !Row, %v: f32) -> !Row {
  %fill = tensor.splat %v : !Row
  %r = exg.for %i = %n to %n step %n carry (%a = %x) : !Row {
    %next = arith.addf %a, %fill : !Row
    exg.yield %next : !Row
  }
  exg.return %r : !Row
}

// A loop and an insertion may each update a fill of their own.
// CHECK-LABEL: @refills
// CHECK:         %[[START:.+]] = exg.kernel outs
// CHECK:         exg.for {{.*}} = %[[START]])
// CHECK:         %[[DESTINATION:.+]] = exg.kernel outs
// CHECK:         tensor.insert %{{.+}} into %[[DESTINATION]][
exg.graph @refills(%n: index, %v: f32) -> (!Row, !Row) {
  %zeros = arith.constant dense<0.0> : !Row
  %r = exg.for %i = %n to %n step %n carry (%a = %zeros) : !Row {
    %next = math.exp %a : !Row
    exg.yield %next : !Row
  }
  %one = tensor.insert %v into %zeros[%n] : !Row
  exg.return %r, %one : !Row, !Row
}
