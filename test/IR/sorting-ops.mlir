// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @sort(
// CHECK-NEXT:    exg.sort %arg0 axis 1 :
exg.graph @sort(%x: tensor<2x9xf32>) {
  %values, %indices = exg.sort %x axis 1
      : tensor<2x9xf32> -> tensor<2x9xf32>, tensor<2x9xi64>
  exg.return
}

// CHECK-LABEL: @sort_descending(
// CHECK-NEXT:    exg.sort %arg0 axis 0 descending :
exg.graph @sort_descending(%x: tensor<2x9xi8>) {
  %values, %indices = exg.sort %x axis 0 descending
      : tensor<2x9xi8> -> tensor<2x9xi8>, tensor<2x9xi64>
  exg.return
}

// CHECK-LABEL: @top_k(
// CHECK-NEXT:    exg.top_k 3 of %arg0 axis 1 :
exg.graph @top_k(%x: tensor<2x9xf32>) {
  %values, %indices = exg.top_k 3 of %x axis 1
      : tensor<2x9xf32> -> tensor<2x3xf32>, tensor<2x3xi64>
  exg.return
}

// CHECK-LABEL: @top_k_all(
// CHECK-NEXT:    exg.top_k 9 of %arg0 axis 1 smallest :
exg.graph @top_k_all(%x: tensor<2x9xf32>) {
  %values, %indices = exg.top_k 9 of %x axis 1 smallest
      : tensor<2x9xf32> -> tensor<2x9xf32>, tensor<2x9xi64>
  exg.return
}

// CHECK-LABEL: @top_k_none(
// CHECK-NEXT:    exg.top_k 0 of %arg0 axis 0 :
exg.graph @top_k_none(%x: tensor<2x9xf32>) {
  %values, %indices = exg.top_k 0 of %x axis 0
      : tensor<2x9xf32> -> tensor<0x9xf32>, tensor<0x9xi64>
  exg.return
}

// CHECK-LABEL: @top_k_dynamic(
// CHECK-NEXT:    exg.top_k 3 of %arg0 axis 0 : tensor<?xf32> -> tensor<3xf32>, tensor<3xi64>
exg.graph @top_k_dynamic(%x: tensor<?xf32>) {
  %values, %indices = exg.top_k 3 of %x axis 0
      : tensor<?xf32> -> tensor<3xf32>, tensor<3xi64>
  exg.return
}

// CHECK-LABEL: @sort_by(
// CHECK-NEXT:    exg.sort_by (%arg0) axis 0 : (tensor<9xf32>) -> tensor<9xf32> {
exg.graph @sort_by(%x: tensor<9xf32>) {
  %r = exg.sort_by (%x) axis 0 : (tensor<9xf32>) -> tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %keep = arith.cmpf oge, %a, %b : f32
    exg.yield %keep : i1
  }
  exg.return
}
