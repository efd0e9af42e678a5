// RUN: exg-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @reshape_to_same(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @reshape_to_same(%x: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = exg.reshape %x : tensor<2x2xi8> -> tensor<2x2xi8>
  exg.return %r : tensor<2x2xi8>
}

// CHECK-LABEL: @reshape_there_and_back(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @reshape_there_and_back(%x: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %a = exg.reshape %x : tensor<2x2xi8> -> tensor<4xi8>
  %r = exg.reshape %a : tensor<4xi8> -> tensor<2x2xi8>
  exg.return %r : tensor<2x2xi8>
}

// CHECK-LABEL: @reshape_splat(
// CHECK:         %[[R:.+]] = arith.constant dense<7> : tensor<6xi8>
// CHECK:         exg.return %[[R]]
exg.graph @reshape_splat() -> tensor<6xi8> {
  %c = arith.constant dense<7> : tensor<2x3xi8>
  %r = exg.reshape %c : tensor<2x3xi8> -> tensor<6xi8>
  exg.return %r : tensor<6xi8>
}

// CHECK-LABEL: @broadcast_to_same(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @broadcast_to_same(%x: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = exg.broadcast %x : tensor<2x2xi8> -> tensor<2x2xi8>
  exg.return %r : tensor<2x2xi8>
}

// CHECK-LABEL: @broadcast_splat(
// CHECK:         %[[R:.+]] = arith.constant dense<7> : tensor<4x2x3xi8>
// CHECK:         exg.return %[[R]]
exg.graph @broadcast_splat() -> tensor<4x2x3xi8> {
  %c = arith.constant dense<7> : tensor<2x3xi8>
  %r = exg.broadcast %c : tensor<2x3xi8> -> tensor<4x2x3xi8>
  exg.return %r : tensor<4x2x3xi8>
}

// CHECK-LABEL: @transpose_identity(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @transpose_identity(%x: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = exg.transpose %x [0, 1] : tensor<2x2xi8> -> tensor<2x2xi8>
  exg.return %r : tensor<2x2xi8>
}

// The type stays, but the elements move.
// CHECK-LABEL: @transpose_square(
// CHECK:         exg.transpose
exg.graph @transpose_square(%x: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = exg.transpose %x [1, 0] : tensor<2x2xi8> -> tensor<2x2xi8>
  exg.return %r : tensor<2x2xi8>
}

// CHECK-LABEL: @transpose_inverse(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @transpose_inverse(%x: tensor<2x2x2xi8>) -> tensor<2x2x2xi8> {
  %a = exg.transpose %x [1, 2, 0] : tensor<2x2x2xi8> -> tensor<2x2x2xi8>
  %r = exg.transpose %a [2, 0, 1] : tensor<2x2x2xi8> -> tensor<2x2x2xi8>
  exg.return %r : tensor<2x2x2xi8>
}

// CHECK-LABEL: @transpose_rotates_twice(
// CHECK:         exg.transpose
exg.graph @transpose_rotates_twice(%x: tensor<2x2x2xi8>) -> tensor<2x2x2xi8> {
  %a = exg.transpose %x [1, 2, 0] : tensor<2x2x2xi8> -> tensor<2x2x2xi8>
  %r = exg.transpose %a [1, 2, 0] : tensor<2x2x2xi8> -> tensor<2x2x2xi8>
  exg.return %r : tensor<2x2x2xi8>
}

// CHECK-LABEL: @transpose_splat(
// CHECK:         %[[R:.+]] = arith.constant dense<7> : tensor<3x2xi8>
// CHECK:         exg.return %[[R]]
exg.graph @transpose_splat() -> tensor<3x2xi8> {
  %c = arith.constant dense<7> : tensor<2x3xi8>
  %r = exg.transpose %c [1, 0] : tensor<2x3xi8> -> tensor<3x2xi8>
  exg.return %r : tensor<3x2xi8>
}

// CHECK-LABEL: @concat_one(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @concat_one(%x: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = exg.concat %x axis 0 : tensor<2x2xi8> -> tensor<2x2xi8>
  exg.return %r : tensor<2x2xi8>
}

// CHECK-LABEL: @pad_nothing(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @pad_nothing(%x: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = exg.pad %x low [0, 0] high [0, 0] : tensor<2x2xi8> -> tensor<2x2xi8>
  exg.return %r : tensor<2x2xi8>
}

// The type stays, but the tensor grows.
// CHECK-LABEL: @pad_dynamic(
// CHECK:         exg.pad
exg.graph @pad_dynamic(%x: tensor<?xi8>) -> tensor<?xi8> {
  %r = exg.pad %x low [1] high [0] : tensor<?xi8> -> tensor<?xi8>
  exg.return %r : tensor<?xi8>
}

// CHECK-LABEL: @pad_splat(
// CHECK:         exg.pad
exg.graph @pad_splat() -> tensor<3xi8> {
  %c = arith.constant dense<7> : tensor<2xi8>
  %r = exg.pad %c low [1] high [0] : tensor<2xi8> -> tensor<3xi8>
  exg.return %r : tensor<3xi8>
}

// CHECK-LABEL: @slice_everything(
// CHECK-NEXT:    exg.return %arg0 :
exg.graph @slice_everything(%x: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = exg.slice %x offsets [0, 0] sizes [2, 2] : tensor<2x2xi8> -> tensor<2x2xi8>
  exg.return %r : tensor<2x2xi8>
}

// CHECK-LABEL: @slice_splat(
// CHECK:         %[[R:.+]] = arith.constant dense<7> : tensor<1x2xi8>
// CHECK:         exg.return %[[R]]
exg.graph @slice_splat() -> tensor<1x2xi8> {
  %c = arith.constant dense<7> : tensor<2x3xi8>
  %r = exg.slice %c offsets [1, 1] sizes [1, 2] : tensor<2x3xi8> -> tensor<1x2xi8>
  exg.return %r : tensor<1x2xi8>
}
