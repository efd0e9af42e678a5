// RUN: %{python} -c "print(open(r'%s').read().replace('WEIGHTS', '0x' + '0000803F00000040' * 4096))" \
// RUN:   | exg-opt --linalg-generalize-named-ops --exg-assign-layouts | FileCheck %s

// Both products and the gather read one set of panels.
// CHECK-LABEL: @tied
// CHECK-NOT:     tensor<16x512xf32>
// CHECK:         %[[PANELS:.+]] = arith.constant {{.*}} : tensor<[[#]]x16x[[#]]xf32>
// CHECK-NOT:     arith.constant {{.*}} : tensor
// CHECK:         tensor.extract %[[PANELS]][
// CHECK:         ins(%arg1, %[[PANELS]] :
// CHECK:         ins(%arg2, %[[PANELS]] :
exg.graph @tied(%token: index, %one: tensor<1x16xf32>, %many: tensor<32x16xf32>, %a: tensor<1x512xf32>,
                %b: tensor<32x512xf32>) -> (tensor<16xf32>, tensor<1x512xf32>, tensor<32x512xf32>) {
  %table = arith.constant dense<"WEIGHTS"> : tensor<16x512xf32>
  %row = tensor.extract_slice %table[0, %token] [16, 1] [1, 1] : tensor<16x512xf32> to tensor<16xf32>
  %x = linalg.matmul ins(%one, %table : tensor<1x16xf32>, tensor<16x512xf32>) outs(%a : tensor<1x512xf32>) -> tensor<1x512xf32>
  %y = linalg.matmul ins(%many, %table : tensor<32x16xf32>, tensor<16x512xf32>) outs(%b : tensor<32x512xf32>) -> tensor<32x512xf32>
  exg.return %row, %x, %y : tensor<16xf32>, tensor<1x512xf32>, tensor<32x512xf32>
}
