// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK: exg.variable @total = dense<[1, 2]> : tensor<2xi32>
exg.variable @total = dense<[1, 2]> : tensor<2xi32>

// CHECK: exg.variable @scalar = dense<5.000000e-01> : tensor<f32>
exg.variable @scalar = dense<0.5> : tensor<f32>

// CHECK-LABEL: @read_and_write
// CHECK-NEXT:    %[[OLD:.+]] = exg.read @total : tensor<2xi32>
// CHECK-NEXT:    exg.write @total, %[[OLD]] : tensor<2xi32>
exg.graph @read_and_write() {
  %old = exg.read @total : tensor<2xi32>
  exg.write @total, %old : tensor<2xi32>
  exg.return
}

// CHECK-LABEL: @write_with_token
// CHECK-NEXT:    %{{.+}} = exg.write @total, %arg0 : tensor<2xi32> -> !exg.token
exg.graph @write_with_token(%x: tensor<2xi32>) {
  %done = exg.write @total, %x : tensor<2xi32> -> !exg.token
  exg.return
}
