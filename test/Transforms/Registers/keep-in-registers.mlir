// RUN: exg-opt %s --exg-expand-sequences --exg-set-target=cpu=haswell --exg-guard-operands --exg-simplify -o %t
// RUN: exg-opt %t --exg-keep-in-registers | FileCheck %s
// RUN: exg-opt %t --exg-keep-in-registers=limit=0 | FileCheck %s --check-prefix=OFF
// RUN: exg-opt %t --exg-set-target=cpu=sm_80 --exg-keep-in-registers | FileCheck %s --check-prefix=OFF

// OFF-NOT: from_elements

// CHECK-LABEL: @short_rows_are_scalars(
// CHECK:         exg.for {{.*}} : f64, f64 {
// CHECK-NEXT:      arith.mulf
// CHECK-NEXT:      arith.mulf
// CHECK-NEXT:      exg.yield
// CHECK:         tensor.from_elements
exg.graph @short_rows_are_scalars(%x: tensor<2xf64>) -> tensor<2xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<2xf64> {
    %b = exg.elementwise mul %a, %a : tensor<2xf64>, tensor<2xf64> -> tensor<2xf64>
    exg.yield %b : tensor<2xf64>
  }
  exg.return %r : tensor<2xf64>
}

// CHECK-LABEL: @product(
// CHECK:         exg.for {{.*}} : vector<6xf32>, vector<6xf32> {
// CHECK-NOT:       tensor
// CHECK-COUNT-12:  arith.mulf {{.*}} fastmath<contract> : vector<6xf32>
// CHECK-NOT:       tensor
// CHECK:           exg.yield
exg.graph @product(%x: tensor<2x6xf32>, %w: tensor<6x6xf32>) -> tensor<2x6xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<2x6xf32> {
    %b = exg.matmul %a, %w : tensor<2x6xf32>, tensor<6x6xf32> -> tensor<2x6xf32>
    exg.yield %b : tensor<2x6xf32>
  }
  exg.return %r : tensor<2x6xf32>
}

// CHECK-LABEL: @moves_are_free(
// CHECK:         exg.for {{.*}} carry (%[[A:.+]] = %{{.+}}, %[[B:.+]] = %{{.+}}, %{{.+}} = %{{.+}}) : i32, i32, i32 {
// CHECK-NEXT:      exg.yield %{{.+}}, %[[A]], %[[B]] :
exg.graph @moves_are_free(%x: tensor<3xi32>) -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<3xi32> {
    %front = exg.slice %a offsets [0] sizes [2] : tensor<3xi32> -> tensor<2xi32>
    %b = exg.pad %front low [1] high [0] : tensor<2xi32> -> tensor<3xi32>
    exg.yield %b : tensor<3xi32>
  }
  exg.return %r : tensor<3xi32>
}

// CHECK-LABEL: @sum_across_lanes(
// CHECK:         exg.for {{.*}} : vector<8xf32>, vector<8xf32> {
// CHECK:           arith.addf {{.*}} : vector<8xf32>
// CHECK:           arith.addf {{.*}} : vector<4xf32>
// CHECK:           arith.addf {{.*}} : vector<2xf32>
exg.graph @sum_across_lanes(%x: tensor<16xf32>) -> tensor<16xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<16xf32> {
    %sum = exg.reduce sum %a axes [0] : tensor<16xf32> -> tensor<f32>
    %b = exg.elementwise div %a, %sum : tensor<16xf32>, tensor<f32> -> tensor<16xf32>
    exg.yield %b : tensor<16xf32>
  }
  exg.return %r : tensor<16xf32>
}

// CHECK-LABEL: @short_inner_loop(
// CHECK:         exg.for
// CHECK-NOT:       {{exg.for|tensor}}
// CHECK-COUNT-3:   math.sqrt {{.*}} : f64
// CHECK-NOT:       {{exg.for|tensor}}
// CHECK:           exg.yield
exg.graph @short_inner_loop(%x: tensor<3x3xf64>) -> tensor<3x3xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<3x3xf64> {
    %b = exg.cholesky %a : tensor<3x3xf64> -> tensor<3x3xf64>
    exg.yield %b : tensor<3x3xf64>
  }
  exg.return %r : tensor<3x3xf64>
}

// CHECK-LABEL: @lone_power(
// CHECK:         math.powf {{.*}} fastmath<afn> : f64
exg.graph @lone_power(%x: tensor<f64>) -> tensor<f64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<f64> {
    %b = exg.elementwise pow %a, %a : tensor<f64>, tensor<f64> -> tensor<f64>
    exg.yield %b : tensor<f64>
  }
  exg.return %r : tensor<f64>
}

// One kernel keeps all medium tensors around it in memory.
// CHECK-LABEL: @beside_a_kernel(
// CHECK-NOT:     vector
// CHECK:         exg.for {{.*}} : tensor<1x64xf32> {
// CHECK-NOT:     vector
exg.graph @beside_a_kernel(%x: tensor<1x64xf32>, %w: tensor<64x64xf32>) -> tensor<1x64xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = exg.for %t = %c0 to %c99 step %c1 carry (%a = %x) : tensor<1x64xf32> {
    %p = exg.matmul %a, %w : tensor<1x64xf32>, tensor<64x64xf32> -> tensor<1x64xf32>
    %b = exg.elementwise mul %p, %a : tensor<1x64xf32>, tensor<1x64xf32> -> tensor<1x64xf32>
    exg.yield %b : tensor<1x64xf32>
  }
  exg.return %r : tensor<1x64xf32>
}

// CHECK-LABEL: @outside_loops(
// CHECK:         linalg.generic
exg.graph @outside_loops(%a: tensor<2xf32>) -> tensor<2xf32> {
  %b = exg.elementwise mul %a, %a : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  exg.return %b : tensor<2xf32>
}
