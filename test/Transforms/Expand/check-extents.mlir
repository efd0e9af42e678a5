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

// Data decides whether the arm runs, so its check stays there.
// CHECK-LABEL: exg.graph private @checked_sizes(
// CHECK-NOT:     the shapes of the operands differ
// CHECK:       exg.graph @checked(
// CHECK:         %[[SAME:.+]] = arith.cmpi eq, %arg0, %arg1
// CHECK:         exg.if
// CHECK-NEXT:      exg.admit %[[SAME]], "the shapes of the operands differ: n = {} must be m = {}" (%arg0, %arg1)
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

// Sizes decide it here, so the check is made on entry, for that arm alone.
// CHECK-LABEL: exg.graph private @excused_sizes(
// CHECK:         %[[FINE:.+]] = arith.ori
// CHECK:         exg.admit %[[FINE]], "it must be even"
// CHECK:       exg.graph @excused(
// CHECK-NOT:     exg.admit
// CHECK:         exg.return
func.func @excused(%x: tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %is_long = arith.cmpi sgt, %n, %c2 : index
  scf.if %is_long {
    %rest = arith.remui %n, %c2 : index
    %is_even = arith.cmpi eq, %rest, %c0 : index
    exg.admit %is_even, "it must be even"
  }
  return
}

// -----

// A barrier goes ahead of all tensors that have the size that it tests.
// CHECK-LABEL: exg.graph @barrier(
// CHECK:         %[[N:.+]] = exg.extent
// CHECK-NOT:     linalg.generic
// CHECK:         exg.admit {{.*}} "the shapes of the operands differ: ? = {} must be 4" (%[[N]])
func.func @barrier(%x: tensor<9xf32>, %mask: tensor<9xi1>, %y: tensor<4xf32>) -> tensor<f32> {
  %kept, %places = exg.compress %x by %mask axis 0 : tensor<9xf32>, tensor<9xi1> -> tensor<?xf32>, tensor<?xi64>
  %powers = math.exp %kept : tensor<?xf32>
  %sum = exg.matmul %powers, %y : tensor<?xf32>, tensor<4xf32> -> tensor<f32>
  return %sum : tensor<f32>
}

// -----

// An arm whose shapes cannot agree keeps nothing but its failure.
// CHECK-LABEL: exg.graph @failing_arm(
// CHECK:         exg.if
// CHECK-NOT:       linalg.generic
// CHECK:           exg.admit %false, "the shapes of the operands differ: 4 must be 3"
// CHECK-NOT:       linalg.generic
// CHECK:         else
func.func @failing_arm(%x: tensor<3xf32>, %y: tensor<4xf32>, %flag: tensor<i1>, %other: tensor<f32>) -> tensor<f32> {
  %r = exg.if %flag : tensor<i1> -> tensor<f32> {
    %open = tensor.cast %x : tensor<3xf32> to tensor<?xf32>
    %sum = exg.matmul %open, %y : tensor<?xf32>, tensor<4xf32> -> tensor<f32>
    exg.yield %sum : tensor<f32>
  } else {
    exg.yield %other : tensor<f32>
  }
  return %r : tensor<f32>
}
