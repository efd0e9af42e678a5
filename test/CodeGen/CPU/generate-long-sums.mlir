// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse --exg-bufferize --exg-generate-cpu \
// RUN:   | FileCheck %s

// A million rows take three levels of blocks. The inner ones start from zero.
// CHECK-LABEL: @long
// CHECK:         scf.for %[[OUTER:.+]] = %{{.+}} to %[[END:.+]] step %c65536 iter_args(%[[TOTAL:.+]] =
// CHECK:           arith.minsi %{{.+}}, %[[END]]
// CHECK:           %[[ZERO:.+]] = arith.constant dense<-0.000000e+00>
// CHECK:           %[[PART:.+]] = scf.for %[[INNER:.+]] = %[[OUTER]] to %{{.+}} step %c256 iter_args(%{{.+}} = %[[ZERO]])
// CHECK:             scf.for %{{.+}} = %[[INNER]] to %{{.+}} step %c1 iter_args(%{{.+}} = %[[ZERO]])
// CHECK:           arith.addf %[[TOTAL]], %[[PART]]
exg.graph @long(%x: tensor<1000000x4xf32>) -> tensor<4xf32> {
  %r = exg.reduce sum %x axes [0] : tensor<1000000x4xf32> -> tensor<4xf32>
  exg.return %r : tensor<4xf32>
}

// CHECK-LABEL: @whole
// CHECK-NOT:     arith.minsi
exg.graph @whole(%short: tensor<4096x4xf32>, %floats: tensor<100000x4xf32>, %integers: tensor<100000x4xi32>)
    -> (tensor<4xf32>, tensor<4xf32>, tensor<4xi32>) {
  %a = exg.reduce sum %short axes [0] : tensor<4096x4xf32> -> tensor<4xf32>
  %b = exg.reduce max %floats axes [0] : tensor<100000x4xf32> -> tensor<4xf32>
  %c = exg.reduce sum %integers axes [0] : tensor<100000x4xi32> -> tensor<4xi32>
  exg.return %a, %b, %c : tensor<4xf32>, tensor<4xf32>, tensor<4xi32>
}
