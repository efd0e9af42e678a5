// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @reshape(
// CHECK-NEXT:    exg.reshape %arg0 :
exg.graph @reshape(%x: tensor<2x3xf32>) {
  %r = exg.reshape %x : tensor<2x3xf32> -> tensor<6xf32>
  exg.return
}

// CHECK-LABEL: @broadcast(
// CHECK-NEXT:    exg.broadcast %arg0 :
exg.graph @broadcast(%x: tensor<3x1xi1>) {
  %r = exg.broadcast %x : tensor<3x1xi1> -> tensor<2x3x4xi1>
  exg.return
}

// CHECK-LABEL: @transpose(
// CHECK-NEXT:    exg.transpose %arg0 [2, 0, 1] :
exg.graph @transpose(%x: tensor<2x3x4xf32>) {
  %r = exg.transpose %x [2, 0, 1] : tensor<2x3x4xf32> -> tensor<4x2x3xf32>
  exg.return
}

// CHECK-LABEL: @concat(
// CHECK-NEXT:    exg.concat %arg0, %arg1 axis 1 :
exg.graph @concat(%x: tensor<2x3xf32>, %y: tensor<2x1xf32>) {
  %r = exg.concat %x, %y axis 1 : tensor<2x3xf32>, tensor<2x1xf32> -> tensor<2x4xf32>
  exg.return
}

// CHECK-LABEL: @concat_dynamic(
// CHECK-NEXT:    exg.concat %arg0, %arg1 axis 0 :
exg.graph @concat_dynamic(%x: tensor<?xf32>, %y: tensor<2xf32>) {
  %r = exg.concat %x, %y axis 0 : tensor<?xf32>, tensor<2xf32> -> tensor<?xf32>
  exg.return
}

// CHECK-LABEL: @pad(
// CHECK-NEXT:    exg.pad %arg0 low [1, 0] high [0, 2] :
exg.graph @pad(%x: tensor<2x3xi8>) {
  %r = exg.pad %x low [1, 0] high [0, 2] : tensor<2x3xi8> -> tensor<3x5xi8>
  exg.return
}

// CHECK-LABEL: @pad_value(
// CHECK-NEXT:    exg.pad %arg0 low [1] high [2] value (-1 : i8) :
exg.graph @pad_value(%x: tensor<4xi8>) {
  %r = exg.pad %x low [1] high [2] value (-1 : i8) : tensor<4xi8> -> tensor<7xi8>
  exg.return
}

// CHECK-LABEL: @slice(
// CHECK-NEXT:    exg.slice %arg0 offsets [0, 1] sizes [2, 2] :
exg.graph @slice(%x: tensor<2x3xf32>) {
  %r = exg.slice %x offsets [0, 1] sizes [2, 2] : tensor<2x3xf32> -> tensor<2x2xf32>
  exg.return
}

// CHECK-LABEL: @slice_nothing(
// CHECK-NEXT:    exg.slice %arg0 offsets [3] sizes [0] :
exg.graph @slice_nothing(%x: tensor<3xf32>) {
  %r = exg.slice %x offsets [3] sizes [0] : tensor<3xf32> -> tensor<0xf32>
  exg.return
}
