// RUN: exg-opt %s --exg-expand-sequences --exg-simplify | FileCheck %s

// A counter and its test become scalars, and so the loop is seen to be counted.
// CHECK-LABEL: @counter
// CHECK:         exg.for %[[I:[^ ]+]] = {{.*}} : i32 {
// CHECK-NEXT:      %[[J:.+]] = arith.index_cast %[[I]] : index to i32
// CHECK-NEXT:      %[[NEXT:.+]] = arith.addi %[[J]], %{{.+}} : i32
// CHECK-NEXT:      exg.yield %[[NEXT]]
exg.graph @counter(%start: tensor<i32>, %limit: tensor<i32>) -> tensor<i32> {
  %one = arith.constant dense<1> : tensor<i32>
  %r = exg.while (%i = %start) : tensor<i32> {
    %more = arith.cmpi slt, %i, %limit : tensor<i32>
    %go = tensor.extract %more[] : tensor<i1>
    exg.condition(%go) %i : tensor<i32>
  } do (%i) {
    %next = arith.addi %i, %one : tensor<i32>
    exg.yield %next : tensor<i32>
  }
  exg.return %r : tensor<i32>
}

// Floating-point data, and integers with several elements, stay tensors.
// CHECK-LABEL: @data
// CHECK:         exg.for {{.*}} : tensor<f32>, tensor<2xi32> {
exg.graph @data(%n: index, %m: index, %x: tensor<f32>, %y: tensor<2xi32>)
    -> (tensor<f32>, tensor<2xi32>) {
  %r:2 = exg.for %i = %n to %m step %n
      carry (%a = %x, %b = %y) : tensor<f32>, tensor<2xi32> {
    %c = arith.addf %a, %a : tensor<f32>
    %d = arith.addi %b, %b : tensor<2xi32>
    exg.yield %c, %d : tensor<f32>, tensor<2xi32>
  }
  exg.return %r#0, %r#1 : tensor<f32>, tensor<2xi32>
}

// CHECK-LABEL: @element_of_fill
// CHECK-SAME:    (%[[V:.+]]: f32,
// CHECK-NEXT:    exg.return %[[V]]
exg.graph @element_of_fill(%v: f32, %i: index) -> f32 {
  %fill = tensor.splat %v : tensor<4xf32>
  %e = tensor.extract %fill[%i] : tensor<4xf32>
  exg.return %e : f32
}

// CHECK-LABEL: @element_of_reshape
// CHECK-NOT:     tensor.collapse_shape
// CHECK:         tensor.extract {{.*}} : tensor<1x1xi32>
exg.graph @element_of_reshape(%x: tensor<1x1xi32>) -> i32 {
  %flat = tensor.collapse_shape %x [] : tensor<1x1xi32> into tensor<i32>
  %e = tensor.extract %flat[] : tensor<i32>
  exg.return %e : i32
}

// A view and a scalar leave the loop; a new tensor would occupy memory in it.
// CHECK-LABEL: @hoist
// CHECK-DAG:     arith.muli
// CHECK-DAG:     tensor.extract_slice
// CHECK:         exg.for
// CHECK:           math.exp
exg.graph @hoist(%n: index, %m: index, %x: tensor<9xf32>, %y: tensor<4xf32>)
    -> tensor<4xf32> {
  %r = exg.for %i = %n to %m step %n carry (%a = %y) : tensor<4xf32> {
    %at = arith.muli %n, %m : index
    %s = tensor.extract_slice %x[%at] [4] [1] : tensor<9xf32> to tensor<4xf32>
    %e = math.exp %s : tensor<4xf32>
    %next = arith.addf %a, %e : tensor<4xf32>
    exg.yield %next : tensor<4xf32>
  }
  exg.return %r : tensor<4xf32>
}
