// RUN: exg-opt %s --exg-guard-operands | FileCheck %s

// The pass needs no import, so the check may lie in a loop of scf.
// CHECK-LABEL: @element
// CHECK:         scf.for %[[I:[a-z0-9]+]] =
// CHECK:           %[[DIM:.+]] = tensor.dim %arg0
// CHECK:           %[[INSIDE:.+]] = arith.cmpi ult, %[[I]], %[[DIM]]
// CHECK:           exg.require %[[INSIDE]], "an index is outside dimension 0"
// CHECK:           %[[SAFE:.+]] = arith.select %[[INSIDE]], %[[I]], %c0
// CHECK:           exg.require %{{.+}}, "an index is outside [0, 3]"
// CHECK:           tensor.extract %arg0[%[[SAFE]],
func.func @element(%x: tensor<?x4xi32>, %n: index, %first: i32) -> i32 {
  %r = scf.for %i = %n to %n step %n iter_args(%old = %first) -> i32 {
    %new = tensor.extract %x[%i, %n] : tensor<?x4xi32>
    scf.yield %new : i32
  }
  return %r : i32
}

// A dimension that is known to fit needs no check.
// CHECK-LABEL: @slice
// CHECK-NOT:     exg.require
// CHECK:         exg.require %{{.+}}, "a slice is outside dimension 1"
// CHECK-NOT:     exg.require
// CHECK:         tensor.extract_slice
func.func @slice(%x: tensor<4x?xi32>, %first: index, %size: index) -> tensor<2x?xi32> {
  %r = tensor.extract_slice %x[1, %first] [2, %size] [2, 3] : tensor<4x?xi32> to tensor<2x?xi32>
  return %r : tensor<2x?xi32>
}

// A loop in a generic ends at the first failure, which is reported ahead.
// CHECK-LABEL: @while_in_a_generic
// CHECK:         linalg.generic {{.*}}["reduction"]
// CHECK:           scf.while
// CHECK:         exg.require %{{.+}}, "an index is outside [0, 3]"
// CHECK:         linalg.generic {{.*}}["parallel"]
// CHECK:           scf.while (%{{.+}} = %{{.+}}, %[[HELD:.+]] = %true
// CHECK:             %[[GO_ON:.+]] = arith.andi %{{.+}}, %[[HELD]]
// CHECK:             scf.condition(%[[GO_ON]])
// CHECK-NOT:         exg.require
#each = affine_map<(i) -> (i)>
func.func @while_in_a_generic(%links: tensor<4xindex>) -> tensor<4xindex> {
  %c0 = arith.constant 0 : index
  %r = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%links : tensor<4xindex>) {
  ^bb0(%start: index):
    %end = scf.while (%at = %start) : (index) -> index {
      %more = arith.cmpi ne, %at, %c0 : index
      scf.condition(%more) %at : index
    } do {
    ^bb0(%at: index):
      %next = tensor.extract %links[%at] : tensor<4xindex>
      scf.yield %next : index
    }
    linalg.yield %end : index
  } -> tensor<4xindex>
  return %r : tensor<4xindex>
}
