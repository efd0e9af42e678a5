// RUN: exg-opt %s --exg-import=shapes=0:2x3,1:5x3 --split-input-file \
// RUN:   | FileCheck %s --implicit-check-not=tensor.cast --implicit-check-not='?'

!Rows = tensor<?x3xf32>

// Shapes pass through arith and TOSA ops, and reach the results.
// CHECK-LABEL: @operators
// CHECK-SAME:    -> (tensor<2x3xf32>, tensor<5x1xf32>)
func.func @operators(%x: !Rows, %y: tensor<*xf32>) -> (!Rows, tensor<*xf32>) {
  %a = arith.addf %x, %x : !Rows
  %b = tosa.reduce_sum %y {axis = 1 : i32} : (tensor<*xf32>) -> tensor<*xf32>
  return %a, %b : !Rows, tensor<*xf32>
}

// -----

!Rows = tensor<?x3xf32>

// CHECK-LABEL: @control_flow
// CHECK:         exg.for {{.*}} : tensor<2x3xf32> {
// CHECK:           exg.if %{{.+}} -> tensor<2x3xf32> {
func.func @control_flow(%x: !Rows, %y: !Rows) -> !Rows {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %y, %c0 : !Rows
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> !Rows {
    %odd = arith.index_cast %i : index to i1
    %next = scf.if %odd -> !Rows {
      %e = math.exp %a : !Rows
      scf.yield %e : !Rows
    } else {
      scf.yield %a : !Rows
    }
    scf.yield %next : !Rows
  }
  return %r : !Rows
}

// -----

!Rows = tensor<?x3xf32>

// A subgraph is cloned once for each shape that it is called with.
// CHECK-LABEL: @calls
// CHECK-NEXT:    exg.call @[[SHORT:.+]](%{{.+}}) : (tensor<2x3xf32>) -> tensor<2x3xf32>
// CHECK-NEXT:    exg.call @[[LONG:.+]](%{{.+}}) : (tensor<5x3xf32>) -> tensor<5x3xf32>
// CHECK-NEXT:    exg.call @[[SHORT]](
// CHECK-DAG:   exg.graph private @[[SHORT]](%{{.+}}: tensor<2x3xf32>)
// CHECK-DAG:   exg.graph private @[[LONG]](%{{.+}}: tensor<5x3xf32>)
func.func @calls(%x: !Rows, %y: !Rows) -> (!Rows, !Rows) {
  %a = call @exp(%x) : (!Rows) -> !Rows
  %b = call @exp(%y) : (!Rows) -> !Rows
  %c = call @exp(%a) : (!Rows) -> !Rows
  return %b, %c : !Rows, !Rows
}
func.func private @exp(%x: !Rows) -> !Rows {
  %e = math.exp %x : !Rows
  return %e : !Rows
}

// -----

// CHECK-LABEL: @main
// CHECK:         tensor.concat dim(0) {{.*}} -> tensor<7x3xf32>
func.func @main(%x: tensor<?x3xf32>, %y: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %r = tensor.concat dim(0) %x, %y : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %r : tensor<?x3xf32>
}
