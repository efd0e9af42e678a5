// RUN: exg-opt %s --exg-import='state=past.*:present.*,count:2 bounds=rows:8' | FileCheck %s
// RUN: exg-opt %s --exg-to-plan='state=past.*:present.*,count:2 bounds=rows:8' | FileCheck %s --check-prefix=PLAN

// CHECK:      exg.variable @past.k = dense<0.000000e+00> : tensor<8x2xf32>
// CHECK:      exg.variable @past.v = dense<0.000000e+00> : tensor<8x2xf32>
// CHECK:      exg.variable @count = dense<0> : tensor<i8> {exg.unsigned}
// CHECK:      exg.variable @rows = dense<0> : tensor<2xi64> {exg.lengths = {past.k = 0 : i64, past.v = 0 : i64}}
// CHECK:      exg.graph @main(%{{[a-z0-9]+}}: tensor<1x2xf32>) {
// CHECK:        exg.read @count
// CHECK:        exg.read @rows
// CHECK:        exg.require {{.*}} have different lengths
// CHECK:        %[[OLD:.+]] = exg.extent {{.*}} capacity "rows"
// CHECK:        %[[STORE:.+]] = exg.read @past.k
// CHECK:        tensor.extract_slice %[[STORE]][0, 0] [%[[OLD]], 2]
// CHECK:        %[[NEW:.+]] = exg.extent {{.*}} capacity "rows"
// CHECK-COUNT-2: tensor.insert_slice {{.*}} [%[[NEW]], 2] [1, 1] : tensor<?x2xf32> into tensor<8x2xf32>
// CHECK:        exg.write @count
// CHECK:        exg.write @past.k
// CHECK:        exg.write @past.v
// CHECK:        exg.write @rows

// Only the new row moves, and only once it is known to fit.
// PLAN:     exg.graph @main(
// PLAN-COUNT-2: exg.extent
// PLAN-NOT: memref<?x2xf32
// PLAN:     exg.copy {{.*}} : memref<1x2xf32>
// PLAN-NOT: exg.copy {{.*}}memref<?x2xf32
exg.graph @main(%row: tensor<1x2xf32>, %k: tensor<?x2xf32> {exg.dims = ["rows", ""]} loc("past.k"),
                %v: tensor<?x2xf32> {exg.dims = ["rows", ""]} loc("past.v"), %count: tensor<ui8> loc("count"))
    -> (tensor<?x2xf32> {exg.name = "present.k"}, tensor<?x2xf32> {exg.name = "present.v"}, tensor<ui8>) {
  %keys = tensor.concat dim(0) %k, %row : (tensor<?x2xf32>, tensor<1x2xf32>) -> tensor<?x2xf32>
  %values = tensor.concat dim(0) %v, %row : (tensor<?x2xf32>, tensor<1x2xf32>) -> tensor<?x2xf32>
  exg.return %keys, %values, %count : tensor<?x2xf32>, tensor<?x2xf32>, tensor<ui8>
}
