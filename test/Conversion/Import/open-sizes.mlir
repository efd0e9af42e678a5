// RUN: exg-opt %s --exg-import | FileCheck %s --implicit-check-not=exg.call
// RUN: exg-opt %s --exg-import="shapes=batch:4 bounds=length:64" | FileCheck %s --check-prefix=GIVEN
// RUN: not exg-opt %s --exg-import=bounds=width:4 --exg-expand-sequences --exg-check-extents 2>&1 | FileCheck %s --check-prefix=UNKNOWN

func.func private @double(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = arith.addf %x, %x : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// One argument stands for all dimensions of a name, and subgraphs are inlined.
// CHECK:      exg.graph @main(
// CHECK-SAME:   %arg0: index {exg.open = #exg.open<name = "batch", typical = 2>},
// CHECK-SAME:   %arg1: index {exg.open = #exg.open<name = "length", typical = 128>},
// CHECK-SAME:   %arg2: index {exg.open = #exg.open<name = "input1_dim1", typical = 128>},
// CHECK-SAME:   %arg3: tensor<?x?xf32>
// CHECK-COUNT-2: arith.addf

// GIVEN:      exg.graph @main(%arg0: index {exg.open = #exg.open<name = "length", typical = 64, bound = 64>},
// GIVEN-SAME:   %arg2: tensor<4x?xf32> {{.*}}, %arg3: tensor<4x?xf32>

// UNKNOWN: the bound of "width" is for no input, {{.*}} are: batch, length, input1_dim1
func.func @main(%x: tensor<?x?xf32> {exg.dims = ["batch", "length"]},
                %y: tensor<?x?xf32> {exg.dims = ["batch", ""]}) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %a = call @double(%x) : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %b = call @double(%y) : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %a, %b : tensor<?x?xf32>, tensor<?x?xf32>
}
