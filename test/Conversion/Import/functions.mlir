// RUN: exg-opt %s --exg-import --split-input-file | FileCheck %s

// Visibility and attributes are kept. What nothing calls goes, even if it could
// not be compiled.
// CHECK-NOT:   @unused
// CHECK-LABEL: exg.graph private @callee
// CHECK-SAME:    (%[[X:.+]]: tensor<4xf32>, %{{.+}}: i32) -> tensor<4xf32>
// CHECK-NEXT:    exg.return %[[X]]
// CHECK-LABEL: exg.graph @main
// CHECK-SAME:    (%[[X:.+]]: tensor<4xf32> {test.name = "x"})
// CHECK:         %[[Y:.+]] = exg.call @callee(%[[X]], %{{.+}})
// CHECK-NEXT:    exg.return %[[Y]]
func.func private @unused()
func.func private @callee(%x: tensor<4xf32>, %n: i32) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
func.func @main(%x: tensor<4xf32> {test.name = "x"}) -> tensor<4xf32> {
  %n = arith.constant 1 : i32
  %y = call @callee(%x, %n) : (tensor<4xf32>, i32) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// An entry point passes scalars as tensors of rank zero.
// CHECK-LABEL: exg.graph @scalars
// CHECK-SAME:    (%[[BOX:.+]]: tensor<f32>) -> tensor<f32>
// CHECK-NEXT:    %[[X:.+]] = tensor.extract %[[BOX]][]
// CHECK-NEXT:    %[[Y:.+]] = exg.call @[[INNER:.+]](%[[X]]) : (f32) -> f32
// CHECK-NEXT:    %[[R:.+]] = tensor.from_elements %[[Y]]
// CHECK-NEXT:    exg.return %[[R]]
// CHECK:       exg.graph private @[[INNER]](%{{.+}}: f32) -> f32
func.func @scalars(%x: f32) -> f32 {
  return %x : f32
}

// -----

// Integers become signless; only the interface remembers unsigned ones.
// CHECK-LABEL: exg.graph @signedness
// CHECK-SAME:    (%{{.+}}: tensor<2xi8> {exg.unsigned}, %{{.+}}: tensor<2xi8>)
// CHECK-SAME:    -> (tensor<2xi8>, tensor<2xi8> {exg.unsigned})
// CHECK-NEXT:    arith.constant dense<[1, -1]> : tensor<2xi8>
// CHECK-NOT:     unrealized_conversion_cast
func.func @signedness(%x: tensor<2xui8>, %y: tensor<2xsi8>)
    -> (tensor<2xi8>, tensor<2xui8>) {
  %c = arith.constant dense<[1, 255]> : tensor<2xui8>
  %s = builtin.unrealized_conversion_cast %x : tensor<2xui8> to tensor<2xi8>
  return %s, %c : tensor<2xi8>, tensor<2xui8>
}

// -----

// A declaration stays one.
// CHECK:       exg.graph private @external(tensor<4xf32> {exg.donated}) -> f32{{$}}
// CHECK-LABEL: exg.graph @calls_external
// CHECK-NEXT:    exg.call @external
func.func private @external(tensor<4xf32> {exg.donated}) -> f32
func.func @calls_external(%x: tensor<4xf32>) {
  %r = call @external(%x) : (tensor<4xf32>) -> f32
  return
}
