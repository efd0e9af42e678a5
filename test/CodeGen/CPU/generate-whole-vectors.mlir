// RUN: exg-opt %s --exg-generate-cpu | FileCheck %s

// CHECK-LABEL: @neighbours(
// CHECK:         %[[V:.+]] = vector.load %arg0[%c0] : memref<2xf32>, vector<2xf32>
// CHECK:         vector.store %[[V]], %arg1[%c0]
// CHECK-NOT:     memref.store
exg.graph @neighbours(%x: memref<2xf32>, %y: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.load %x[%c0] : memref<2xf32>
  %b = memref.load %x[%c1] : memref<2xf32>
  %v = vector.from_elements %a, %b : vector<2xf32>
  %lanes:2 = vector.to_elements %v : vector<2xf32>
  memref.store %lanes#0, %y[%c0] : memref<2xf32>
  memref.store %lanes#1, %y[%c1] : memref<2xf32>
  exg.return
}

// CHECK-LABEL: @strided(
// CHECK-NOT:     vector.{{load|store}}
exg.graph @strided(%x: memref<2xf32, strided<[3]>>, %y: memref<2xf32, strided<[3]>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.load %x[%c0] : memref<2xf32, strided<[3]>>
  %b = memref.load %x[%c1] : memref<2xf32, strided<[3]>>
  %v = vector.from_elements %a, %b : vector<2xf32>
  %lanes:2 = vector.to_elements %v : vector<2xf32>
  memref.store %lanes#0, %y[%c0] : memref<2xf32, strided<[3]>>
  memref.store %lanes#1, %y[%c1] : memref<2xf32, strided<[3]>>
  exg.return
}

// CHECK-LABEL: @truth_values(
// CHECK-NOT:     vector.{{load|store}}
exg.graph @truth_values(%x: memref<2xi1>, %y: memref<2xi1>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.load %x[%c0] : memref<2xi1>
  %b = memref.load %x[%c1] : memref<2xi1>
  %v = vector.from_elements %a, %b : vector<2xi1>
  %lanes:2 = vector.to_elements %v : vector<2xi1>
  memref.store %lanes#0, %y[%c0] : memref<2xi1>
  memref.store %lanes#1, %y[%c1] : memref<2xi1>
  exg.return
}

// CHECK-LABEL: @write_between(
// CHECK-NOT:     vector.load
exg.graph @write_between(%x: memref<2xf32>, %y: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.load %x[%c0] : memref<2xf32>
  memref.store %a, %y[%c1] : memref<2xf32>
  %b = memref.load %x[%c1] : memref<2xf32>
  %v = vector.from_elements %a, %b : vector<2xf32>
  %lanes:2 = vector.to_elements %v : vector<2xf32>
  memref.store %lanes#0, %y[%c0] : memref<2xf32>
  memref.store %lanes#1, %y[%c1] : memref<2xf32>
  exg.return
}
