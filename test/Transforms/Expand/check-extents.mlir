// RUN: exg-opt %s --exg-import --exg-expand-sequences --exg-check-extents --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

// Extents of one name are proved equal, so nothing is checked or gathered.
// CHECK-LABEL: exg.graph private @proved_sizes(%arg0: index) -> index
// CHECK-NOT:     broadcast
// CHECK:         exg.return %arg0
// CHECK:       exg.graph @proved({{.*}} attributes {exg.sizes = @proved_sizes}
// CHECK-NOT:     tensor.extract
// CHECK:         exg.return
func.func @proved(%x: tensor<?xf32> {exg.dims = ["n"]}, %y: tensor<?xf32> {exg.dims = ["n"]}) -> tensor<?xf32> {
  %z = exg.elementwise add %x, %y : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
  return %z : tensor<?xf32>
}

// -----

// A check leaves the branch, and the entry point keeps none.
// CHECK-LABEL: exg.graph private @checked_sizes(
// CHECK:         %[[SAME:.+]] = arith.cmpi eq, %arg0, %arg1
// CHECK:         exg.admit %[[SAME]], "the shapes of the operands differ: n = {} must be m = {}" (%arg0, %arg1)
// CHECK:       exg.graph @checked(
// CHECK-NOT:     exg.admit
// CHECK:         exg.return
func.func @checked(%x: tensor<2x?xf32> {exg.dims = ["", "n"]}, %y: tensor<?x2xf32> {exg.dims = ["m", ""]},
                   %other: tensor<2x2xf32>, %flag: i1) -> tensor<2x2xf32> {
  %r = scf.if %flag -> tensor<2x2xf32> {
    %z = exg.matmul %x, %y : tensor<2x?xf32>, tensor<?x2xf32> -> tensor<2x2xf32>
    scf.yield %z : tensor<2x2xf32>
  } else {
    scf.yield %other : tensor<2x2xf32>
  }
  return %r : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: exg.graph private @stretched_sizes(
// CHECK:         exg.admit {{.*}} "the shapes do not broadcast: n = {} must be 1 or 3"
// CHECK:       exg.graph @stretched(
// CHECK:         arith.minui
// CHECK:         tensor.extract
func.func @stretched(%x: tensor<?xf32> {exg.dims = ["n"]}, %y: tensor<3xf32>) -> tensor<3xf32> {
  %z = exg.elementwise add %x, %y : tensor<?xf32>, tensor<3xf32> -> tensor<3xf32>
  return %z : tensor<3xf32>
}

// -----

func.func @shape_from_data(%box: tensor<index>) -> tensor<?xf32> {
  %n = tensor.extract %box[] : tensor<index>
  // expected-error @below {{a dynamic shape that does not follow from the shapes of the inputs}}
  %e = tensor.empty(%n) : tensor<?xf32>
  return %e : tensor<?xf32>
}

// -----

func.func @growing_carry(%x: tensor<2xf32>, %box: tensor<index>) -> tensor<?xf32> {
  %n = tensor.extract %box[] : tensor<index>
  %c1 = arith.constant 1 : index
  %init = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
  // expected-error @below {{a carry changes its shape}}
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%a = %init) -> tensor<?xf32> {
    %longer = tensor.concat dim(0) %a, %x : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
    scf.yield %longer : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// -----

func.func @admission_by_data(%box: tensor<i1>) {
  %flag = tensor.extract %box[] : tensor<i1>
  // expected-error @below {{cannot be checked on entry: it must be set}}
  exg.admit %flag, "it must be set"
  return
}

// -----

exg.graph @scalar_argument(%n: index {exg.open = #exg.open<name = "n", typical = 8>}, %flag: i1) {
  // expected-error @below {{a condition that does not follow from the shapes of the inputs}}
  exg.admit %flag, "the flag is set"
  exg.return
}
