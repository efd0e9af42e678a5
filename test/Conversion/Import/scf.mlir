// RUN: exg-opt %s --exg-import | FileCheck %s --implicit-check-not=scf.

// An absent else becomes an empty one, and an assertion a requirement.
// CHECK-LABEL: @if_without_else
// CHECK:         %[[FLAG:.+]] = tensor.extract
// CHECK-NEXT:    exg.if %[[FLAG]] {
// CHECK-NEXT:      exg.require %[[FLAG]], "message"
// CHECK-NEXT:      exg.yield
// CHECK-NEXT:    } else {
// CHECK-NEXT:      exg.yield
func.func @if_without_else(%box: tensor<i1>) {
  %flag = tensor.extract %box[] : tensor<i1>
  scf.if %flag {
    cf.assert %flag, "message"
  }
  return
}

// The cases nest in order, with the default innermost.
// CHECK-LABEL: @index_switch
// CHECK-SAME:    (%{{.+}}: tensor<index>, %[[X:.+]]: tensor<f32>, %[[Y:.+]]: tensor<f32>, %[[Z:.+]]: tensor<f32>)
// CHECK:         %[[FOUR:.+]] = arith.constant 4 : index
// CHECK-NEXT:    %[[IS_FOUR:.+]] = arith.cmpi eq, %[[N:.+]], %[[FOUR]]
// CHECK-NEXT:    exg.if %[[IS_FOUR]]
// CHECK-NEXT:      exg.yield %[[X]]
// CHECK:           %[[SEVEN:.+]] = arith.constant 7 : index
// CHECK-NEXT:      %[[IS_SEVEN:.+]] = arith.cmpi eq, %[[N]], %[[SEVEN]]
// CHECK-NEXT:      %[[INNER:.+]] = exg.if %[[IS_SEVEN]]
// CHECK-NEXT:        exg.yield %[[Y]]
// CHECK-NEXT:      } else {
// CHECK-NEXT:        exg.yield %[[Z]]
// CHECK:           exg.yield %[[INNER]]
func.func @index_switch(%box: tensor<index>, %x: tensor<f32>, %y: tensor<f32>,
                        %z: tensor<f32>) -> tensor<f32> {
  %n = tensor.extract %box[] : tensor<index>
  %r = scf.index_switch %n -> tensor<f32>
  case 4 { scf.yield %x : tensor<f32> }
  case 7 { scf.yield %y : tensor<f32> }
  default { scf.yield %z : tensor<f32> }
  return %r : tensor<f32>
}

// CHECK-LABEL: @execute_region
// CHECK-NEXT:    %[[E:.+]] = math.exp
// CHECK-NEXT:    exg.return %[[E]]
func.func @execute_region(%x: tensor<f32>) -> tensor<f32> {
  %r = scf.execute_region -> tensor<f32> {
    %e = math.exp %x : tensor<f32>
    scf.yield %e : tensor<f32>
  }
  return %r : tensor<f32>
}

// The step of an affine loop is a constant, which needs no check.
// CHECK-LABEL: @affine_for
// CHECK-NOT:     exg.require
// CHECK:         exg.for {{.*}} carry (%[[A:.+]] = %{{.+}}) : tensor<f32> {
// CHECK-NEXT:      %[[E:.+]] = math.exp %[[A]]
// CHECK-NEXT:      exg.yield %[[E]]
func.func @affine_for(%x: tensor<f32>) -> tensor<f32> {
  %r = affine.for %i = 0 to 8 iter_args(%a = %x) -> tensor<f32> {
    %e = math.exp %a : tensor<f32>
    affine.yield %e : tensor<f32>
  }
  return %r : tensor<f32>
}

// The counter becomes an index.
// CHECK-LABEL: @for_over_i32
// CHECK:         exg.for %[[I:.+]] = %{{.+}} to %{{.+}} step %{{.+}} carry
// CHECK-NEXT:      %[[NARROW:.+]] = arith.index_cast %[[I]] : index to i32
// CHECK-NEXT:      tensor.insert %[[NARROW]]
func.func @for_over_i32(%box: tensor<i32>) -> tensor<i32> {
  %zero = arith.constant 0 : i32
  %n = tensor.extract %box[] : tensor<i32>
  %r = scf.for %i = %zero to %n step %n iter_args(%a = %box) -> tensor<i32> : i32 {
    %next = tensor.insert %i into %a[] : tensor<i32>
    scf.yield %next : tensor<i32>
  }
  return %r : tensor<i32>
}

// CHECK-LABEL: @for_unsigned
// CHECK:         %[[N:.+]] = tensor.extract
// CHECK:         %[[END:.+]] = arith.index_castui %[[N]] : i8 to index
// CHECK:         exg.for %{{.+}} = %{{.+}} to %[[END]]
func.func @for_unsigned(%box: tensor<i8>, %x: tensor<f32>) -> tensor<f32> {
  %one = arith.constant 1 : i8
  %n = tensor.extract %box[] : tensor<i8>
  %r = scf.for unsigned %i = %one to %n step %one iter_args(%a = %x)
      -> tensor<f32> : i8 {
    %e = math.exp %a : tensor<f32>
    scf.yield %e : tensor<f32>
  }
  return %r : tensor<f32>
}

// The trips of a forall run in order, and its output becomes a carry.
// CHECK-LABEL: @forall
// CHECK:         exg.for %[[I:.+]] = {{.*}} carry
// CHECK:           exg.for %[[J:.+]] = {{.*}} carry (%[[OUT:.+]] = %{{.+}})
// CHECK-NEXT:        %[[NEXT:.+]] = tensor.insert_slice %{{.+}} into %[[OUT]][%[[I]], %[[J]]]
// CHECK-NEXT:        exg.yield %[[NEXT]]
func.func @forall(%x: tensor<f32>, %init: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = scf.forall (%i, %j) in (2, 3) shared_outs(%out = %init) -> tensor<2x3xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %out[%i, %j] [1, 1] [1, 1]
          : tensor<f32> into tensor<2x3xf32>
    }
  }
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @while
// CHECK-NEXT:    exg.while (%[[A:.+]] = %{{.+}}) : tensor<i1> {
// CHECK-NEXT:      %[[GO:.+]] = tensor.extract %[[A]][]
// CHECK-NEXT:      exg.condition(%[[GO]]) %[[A]]
// CHECK-NEXT:    } do (%[[B:.+]]) {
// CHECK-NEXT:      exg.yield %[[B]]
func.func @while(%x: tensor<i1>) -> tensor<i1> {
  %r = scf.while (%a = %x) : (tensor<i1>) -> tensor<i1> {
    %go = tensor.extract %a[] : tensor<i1>
    scf.condition(%go) %a : tensor<i1>
  } do {
  ^bb0(%b: tensor<i1>):
    scf.yield %b : tensor<i1>
  }
  return %r : tensor<i1>
}

// Where the regions differ in their types, the test runs before the loop and at
// the end of each trip.
// CHECK-LABEL: @while_rotated
// CHECK-NEXT:    %[[FIRST:.+]] = tensor.extract
// CHECK-NEXT:    %[[WIDE:.+]] = arith.extui
// CHECK-NEXT:    %[[R:.+]]:2 = exg.while (%[[GO:.+]] = %[[FIRST]], %{{.+}} = %[[WIDE]]) : i1, tensor<i8> {
// CHECK-NEXT:      exg.condition(%[[GO]])
// CHECK-NEXT:    } do
// CHECK-NEXT:      arith.trunci
// CHECK-NEXT:      %[[AGAIN:.+]] = tensor.extract
// CHECK-NEXT:      %[[NEXT:.+]] = arith.extui
// CHECK-NEXT:      exg.yield %[[AGAIN]], %[[NEXT]]
// CHECK:         exg.return %[[R]]#1
func.func @while_rotated(%x: tensor<i1>) -> tensor<i8> {
  %r = scf.while (%a = %x) : (tensor<i1>) -> tensor<i8> {
    %go = tensor.extract %a[] : tensor<i1>
    %wide = arith.extui %a : tensor<i1> to tensor<i8>
    scf.condition(%go) %wide : tensor<i8>
  } do {
  ^bb0(%b: tensor<i8>):
    %narrow = arith.trunci %b : tensor<i8> to tensor<i1>
    scf.yield %narrow : tensor<i1>
  }
  return %r : tensor<i8>
}

// Control flow that computes one element is not structure.
// CHECK-LABEL: @inside_element
// CHECK:         tensor.generate
// CHECK:           scf.if
// CHECK-NEXT:        scf.yield
// CHECK:             scf.yield
func.func @inside_element(%box: tensor<i1>) -> tensor<4xindex> {
  %flag = tensor.extract %box[] : tensor<i1>
  %zero = arith.constant 0 : index
  %r = tensor.generate {
  ^bb0(%i: index):
    %e = scf.if %flag -> index { scf.yield %i : index }
                          else { scf.yield %zero : index }
    tensor.yield %e : index
  } : tensor<4xindex>
  return %r : tensor<4xindex>
}

// CHECK-LABEL: @unsigned_bounds
// CHECK-SAME:    (%[[LOW:.+]]: index, %[[HIGH:.+]]: index)
// CHECK-DAG:     %[[FROM:.+]] = arith.xori %[[LOW]], %c-9223372036854775808
// CHECK-DAG:     %[[TO:.+]] = arith.xori %[[HIGH]], %c-9223372036854775808
// CHECK:         exg.for %[[I:.+]] = %[[FROM]] to %[[TO]]
// CHECK:           %[[COUNTER:.+]] = arith.xori %[[I]], %c-9223372036854775808
// CHECK-NEXT:      exg.yield %[[COUNTER]]
func.func private @unsigned_bounds(%low: index, %high: index) -> index {
  %one = arith.constant 1 : index
  %r = scf.for unsigned %i = %low to %high step %one iter_args(%last = %low) -> index {
    scf.yield %i : index
  }
  return %r : index
}
func.func @keeps_unsigned_bounds(%n: index) -> index {
  %r = call @unsigned_bounds(%n, %n) : (index, index) -> index
  return %r : index
}
