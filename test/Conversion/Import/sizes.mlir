// RUN: exg-opt %s --split-input-file --exg-import | FileCheck %s --implicit-check-not=? --implicit-check-not=ub.poison

// A constant size goes down through any number of calls, and comes back up.
// CHECK-DAG: tensor.empty() : tensor<4xf32>
// CHECK-DAG: tensor.empty() : tensor<6xf32>
func.func private @six() -> index {
  %c6 = arith.constant 6 : index
  return %c6 : index
}
func.func private @make(%n: index) -> tensor<?xf32> {
  %e = tensor.empty(%n) : tensor<?xf32>
  return %e : tensor<?xf32>
}
func.func private @pass_on(%n: index) -> tensor<?xf32> {
  %t = call @make(%n) : (index) -> tensor<?xf32>
  return %t : tensor<?xf32>
}
func.func @main() -> (tensor<?xf32>, tensor<?xf32>) {
  %c4 = arith.constant 4 : index
  %n = call @six() : () -> index
  %a = call @pass_on(%c4) : (index) -> tensor<?xf32>
  %b = call @pass_on(%n) : (index) -> tensor<?xf32>
  return %a, %b : tensor<?xf32>, tensor<?xf32>
}

// -----

// A constant that no shape needs makes no clone.
// CHECK:      exg.call @[[PICK:pick[_0-9]*]](
// CHECK-NEXT: exg.call @[[PICK]](
func.func private @pick(%x: tensor<?xf32>, %i: index) -> f32 {
  %r = tensor.extract %x[%i] : tensor<?xf32>
  return %r : f32
}
func.func @main(%x: tensor<4xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %any = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %a = call @pick(%any, %c0) : (tensor<?xf32>, index) -> f32
  %b = call @pick(%any, %c1) : (tensor<?xf32>, index) -> f32
  %r = tensor.from_elements %a, %b : tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

// CHECK-LABEL: @slice_to_the_end
// CHECK:         tensor.extract_slice %arg0[1, 0] [4, 3]
func.func @slice_to_the_end(%x: tensor<5x4xf32>) -> tensor<?x3xf32> {
  %start = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.slice %x, %start, %size : (tensor<5x4xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

// -----

// CHECK-LABEL: @poison
// CHECK:         arith.constant dense<0> : tensor<2xi32>
func.func @poison() -> tensor<2xi32> {
  %p = ub.poison : tensor<2xi32>
  return %p : tensor<2xi32>
}

// -----

// CHECK-LABEL: exg.graph @narrow_results(
// CHECK-SAME:    -> (tensor<2xi64>, tensor<2xi8> {exg.unsigned})
// CHECK:         arith.extsi %{{.+}} : tensor<2xi48> to tensor<2xi64>
// CHECK:         arith.extui %{{.+}} : tensor<2xi4> to tensor<2xi8>
func.func @narrow_results(%x: tensor<2xi48>, %y: tensor<2xui4>) -> (tensor<2xi48>, tensor<2xui4>) {
  return %x, %y : tensor<2xi48>, tensor<2xui4>
}
