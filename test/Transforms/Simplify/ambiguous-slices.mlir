// RUN: exg-opt %s --exg-simplify | FileCheck %s

// The last dimension is the one that is dropped, also once the offset is folded.
// CHECK-LABEL: @kept_first
// CHECK-NEXT:    %[[PART:.+]] = tensor.extract_slice %arg0[0, 0, 0, 1] {{.*}} to tensor<1x?x?xf32>
// CHECK-NEXT:    tensor.insert_slice %[[PART]] into %arg1[0, 0, 0, 1] {{.*}} : tensor<1x?x?xf32> into
!Whole = tensor<1x?x?x3xf32>
func.func @kept_first(%x: !Whole, %y: !Whole, %n: index) -> !Whole {
  %c1 = arith.constant 1 : index
  %part = tensor.extract_slice %x[0, 0, 0, %c1] [1, %n, %n, 1] [1, 1, 1, 1] : !Whole to tensor<1x?x?xf32>
  %r = tensor.insert_slice %part into %y[0, 0, 0, %c1] [1, %n, %n, 1] [1, 1, 1, 1] : tensor<1x?x?xf32> into !Whole
  return %r : !Whole
}
