// RUN: exg-opt %s --exg-guard-operands --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK-LABEL: @element
// CHECK-SAME:    (%[[X:.+]]: tensor<9xf32>, %[[I:.+]]: index)
// CHECK-NEXT:    %[[LAST:.+]] = arith.constant 8 : index
// CHECK-NEXT:    %[[OK:.+]] = arith.cmpi ule, %[[I]], %[[LAST]]
// CHECK-NEXT:    exg.require %[[OK]], "an index is outside [0, 8]"
// CHECK-NEXT:    %[[SAFE:.+]] = arith.minui %[[I]], %[[LAST]]
// CHECK-NEXT:    tensor.extract %[[X]][%[[SAFE]]]
// CHECK:         exg.require
// CHECK-NEXT:    %[[AGAIN:.+]] = arith.minui %[[I]]
// CHECK-NEXT:    tensor.insert %{{.+}} into %[[X]][%[[AGAIN]]]
exg.graph @element(%x: tensor<9xf32>, %i: index) {
  %e = tensor.extract %x[%i] : tensor<9xf32>
  %r = tensor.insert %e into %x[%i] : tensor<9xf32>
  exg.return
}

// The whole slice must fit: three elements at stride two span five.
// CHECK-LABEL: @slices
// CHECK:         exg.require %{{.+}}, "an index is outside [0, 4]"
// CHECK-NEXT:    %[[FROM:.+]] = arith.minui
// CHECK-NEXT:    tensor.extract_slice %{{.+}}[%[[FROM]]]
// CHECK:         exg.require %{{.+}}, "an index is outside [0, 6]"
// CHECK-NEXT:    %[[TO:.+]] = arith.minui
// CHECK-NEXT:    tensor.insert_slice %{{.+}} into %{{.+}}[%[[TO]]]
exg.graph @slices(%x: tensor<9xf32>, %i: index) {
  %s = tensor.extract_slice %x[%i] [3] [2] : tensor<9xf32> to tensor<3xf32>
  %r = tensor.insert_slice %s into %x[%i] [3] [1] : tensor<3xf32> into tensor<9xf32>
  exg.return
}

// Constants, clamped values and counters that stay in range need no guard.
// CHECK-LABEL: @known_indices
// CHECK-NOT:     exg.require
// CHECK:         exg.require %{{.+}}, "an index is outside [0, 7]"
// CHECK-NOT:     exg.require
exg.graph @known_indices(%x: tensor<9xf32>, %short: tensor<8xf32>, %n: index) {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %clamped = arith.minui %n, %c1 : index
  %a = tensor.extract %x[%c1] : tensor<9xf32>
  %b = tensor.extract %x[%clamped] : tensor<9xf32>
  exg.for %i = %c1 to %c9 step %c1 {
    %c = tensor.extract %x[%i] : tensor<9xf32>
    %d = tensor.extract %short[%i] : tensor<8xf32>
    exg.yield
  }
  exg.return
}

// CHECK-LABEL: @unsigned_division
// CHECK-SAME:    (%[[A:.+]]: i32, %[[B:.+]]: i32)
// CHECK:         %[[OK:.+]] = arith.cmpi ne, %[[B]]
// CHECK-NEXT:    exg.require %[[OK]], "an integer division is by zero or overflows"
// CHECK-NEXT:    %[[ONE:.+]] = arith.constant 1 : i32
// CHECK-NEXT:    %[[SAFE:.+]] = arith.select %[[OK]], %[[B]], %[[ONE]]
// CHECK-NEXT:    arith.divui %[[A]], %[[SAFE]]
exg.graph @unsigned_division(%a: i32, %b: i32) {
  %q = arith.divui %a, %b : i32
  exg.return
}

// The lowest number over -1 overflows. Its remainder is defined, but traps too.
// CHECK-LABEL: @signed_division
// CHECK:         arith.constant -128 : i8
// CHECK:         %[[SAFE:.+]] = arith.andi
// CHECK-NEXT:    exg.require %[[SAFE]]
// CHECK:         arith.divsi
// CHECK:         %[[NONZERO:.+]] = arith.cmpi ne
// CHECK:         %[[SAFE:.+]] = arith.andi %[[NONZERO]]
// CHECK-NEXT:    exg.require %[[NONZERO]]
// CHECK:         arith.select %[[SAFE]]
// CHECK-NEXT:    arith.remsi
exg.graph @signed_division(%a: i8, %b: i8) {
  %q = arith.divsi %a, %b : i8
  %r = arith.remsi %a, %b : i8
  exg.return
}

// CHECK-LABEL: @positive_divisor
// CHECK-NOT:     exg.require
exg.graph @positive_divisor(%a: i32) {
  %c3 = arith.constant 3 : i32
  %q = arith.divsi %a, %c3 : i32
  exg.return
}

// The check becomes a reduction ahead of the generic, which keeps the clamp.
// CHECK-LABEL: @lifted
// CHECK:         %[[ALL:.+]] = linalg.generic {{.*}} ["reduction"]
// CHECK:         %[[OK:.+]] = tensor.extract %[[ALL]][]
// CHECK-NEXT:    exg.require %[[OK]]
// CHECK-NEXT:    linalg.generic {{.*}} ["parallel"]
// CHECK-NOT:       exg.require
// CHECK:           arith.select
// CHECK-NEXT:      arith.divui
#id = affine_map<(i) -> (i)>
exg.graph @lifted(%x: tensor<4xi32>) {
  %r = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<4xi32>) outs(%x : tensor<4xi32>) {
  ^bb0(%a: i32, %b: i32):
    %q = arith.divui %b, %a : i32
    linalg.yield %q : i32
  } -> tensor<4xi32>
  exg.return
}

// A divisor that depends on the accumulator can only be clamped.
// CHECK-LABEL: @accumulated_divisor
// CHECK-NOT:     exg.require
// CHECK:         arith.select
// CHECK-NEXT:    arith.divui
exg.graph @accumulated_divisor(%x: tensor<4xi32>, %init: tensor<i32>) {
  %r = linalg.generic {indexing_maps = [#id, affine_map<(i) -> ()>],
                       iterator_types = ["reduction"]}
      ins(%x : tensor<4xi32>) outs(%init : tensor<i32>) {
  ^bb0(%a: i32, %sum: i32):
    %q = arith.divui %a, %sum : i32
    linalg.yield %q : i32
  } -> tensor<i32>
  exg.return
}

// -----

// CHECK-LABEL: @never_in_bounds
// CHECK:         exg.require %false
// CHECK-NOT:     tensor.extract
exg.graph @never_in_bounds(%x: tensor<0xf32>, %i: index) {
  %e = tensor.extract %x[%i] : tensor<0xf32>
  exg.return
}

// -----

exg.graph @irregular_strides(%x: tensor<9xf32>, %by: index) {
  // expected-error @below {{has irregular strides; run exg-expand-sequences first}}
  %s = tensor.extract_slice %x[0] [3] [%by] : tensor<9xf32> to tensor<3xf32>
  exg.return
}

// -----

// The requirement leaves the reduction.
// CHECK-LABEL: @assertion_on_accumulator
// CHECK:         linalg.yield
// CHECK:         exg.require %{{.+}}, "message"
// CHECK-NOT:     exg.require
exg.graph @assertion_on_accumulator(%init: tensor<i1>, %x: tensor<4xi1>) {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<4xi1>) outs(%init : tensor<i1>) {
  ^bb0(%a: i1, %last: i1):
    exg.require %last, "message"
    linalg.yield %a : i1
  } -> tensor<i1>
  exg.return
}

// -----

// CHECK-LABEL: @run_time_step
// CHECK-SAME:    (%[[STEP:.+]]: index)
// CHECK:         %[[POSITIVE:.+]] = arith.cmpi sgt, %[[STEP]], %{{.+}} : index
// CHECK-NEXT:    exg.require %[[POSITIVE]], "the step of a loop must be positive"
// CHECK:         %[[CLAMPED:.+]] = arith.maxsi %[[STEP]], %c1
// CHECK-NEXT:    exg.for {{.*}} step %[[CLAMPED]]
exg.graph @run_time_step(%step: index) {
  exg.for %i = %step to %step step %step {
    exg.yield
  }
  exg.return
}

// -----

exg.graph @span_overflows(%x: tensor<8xi8>, %i: index) -> tensor<5xi8> {
  // expected-error @below {{is out of bounds whatever its indices are}}
  %r = tensor.extract_slice %x[%i] [5] [4611686018427387905] : tensor<8xi8> to tensor<5xi8>
  exg.return %r : tensor<5xi8>
}

// -----

// CHECK-LABEL: func.func @function
// CHECK:         exg.require %{{.+}}, "an index is outside [0, 7]"
func.func @function(%x: tensor<8xi8>, %i: index) -> i8 {
  %r = tensor.extract %x[%i] : tensor<8xi8>
  return %r : i8
}

// -----

// Arithmetic on a counter is followed, but not a promise that it does not wrap.
// CHECK-LABEL: @known_range
// CHECK-NOT:     exg.require
// CHECK:         tensor.extract
// CHECK:         exg.require
// CHECK:         tensor.extract
exg.graph @known_range(%x: tensor<8xf32>, %any: i8, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = exg.for %i = %c0 to %c4 step %c1 carry (%sum = %start) : f32 {
    %twice = arith.addi %i, %i overflow<nsw> : index
    %odd = arith.addi %twice, %c1 : index
    %a = tensor.extract %x[%odd] : tensor<8xf32>
    %far = arith.constant 252 : i8
    %at_least_252 = arith.addi %any, %far overflow<nuw> : i8
    %small = arith.subi %at_least_252, %far : i8
    %j = arith.index_castui %small : i8 to index
    %b = tensor.extract %x[%j] : tensor<8xf32>
    %next = arith.addf %a, %b : f32
    exg.yield %next : f32
  }
  exg.return %r : f32
}
