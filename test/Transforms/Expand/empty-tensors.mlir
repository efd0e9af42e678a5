// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s --implicit-check-not=_slice --implicit-check-not=tensor.pad

// CHECK-LABEL: @pad
// CHECK:         linalg.generic
exg.graph @pad(%x: tensor<0x1xi16>) -> tensor<1x1xi16> {
  %r = exg.pad %x low [1, 0] high [0, 0] : tensor<0x1xi16> -> tensor<1x1xi16>
  exg.return %r : tensor<1x1xi16>
}

// CHECK-LABEL: @scan
// CHECK:         exg.for
exg.graph @scan(%xs: tensor<2x0xf32>) -> tensor<2x0xf32> {
  %zero = arith.constant 0 : i32
  %n, %ys = exg.scan (%xs : tensor<2x0xf32>) carry (%zero : i32) -> i32, tensor<2x0xf32> {
  ^bb0(%x: tensor<0xf32>, %count: i32):
    exg.yield %count, %x : i32, tensor<0xf32>
  }
  exg.return %ys : tensor<2x0xf32>
}
