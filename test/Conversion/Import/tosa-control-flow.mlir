// RUN: exg-opt %s --exg-import | FileCheck %s --implicit-check-not=tosa.

!Flag = tensor<i1>
!Data = tensor<4xf32>

// Block arguments give way to the operands; the inner branch captures instead.
// CHECK-LABEL: @if_in_if
// CHECK-SAME:    (%[[P:.+]]: tensor<i1>, %[[Q:.+]]: tensor<i1>, %[[X:.+]]: tensor<4xf32>, %[[Y:.+]]: tensor<4xf32>)
// CHECK-NEXT:    %[[OUTER:.+]] = tensor.extract %[[P]][]
// CHECK-NEXT:    exg.if %[[OUTER]] -> tensor<4xf32> {
// CHECK-NEXT:      %[[INNER:.+]] = tensor.extract %[[Q]][]
// CHECK-NEXT:      %[[R:.+]] = exg.if %[[INNER]]
// CHECK-NEXT:        exg.yield %[[X]]
// CHECK-NEXT:      } else {
// CHECK-NEXT:        exg.yield %[[Y]]
// CHECK:           exg.yield %[[R]]
// CHECK-NEXT:    } else {
// CHECK-NEXT:      exg.yield %[[X]]
func.func @if_in_if(%p: !Flag, %q: !Flag, %x: !Data, %y: !Data) -> !Data {
  %r = "tosa.cond_if"(%p, %x) ({
  ^bb0(%a: !Data):
    %s = "tosa.cond_if"(%q) ({
      tosa.yield %a : !Data
    }, {
      tosa.yield %y : !Data
    }) : (!Flag) -> !Data
    tosa.yield %s : !Data
  }, {
  ^bb0(%a: !Data):
    tosa.yield %a : !Data
  }) : (!Flag, !Data) -> !Data
  return %r : !Data
}

// The test forwards the carries unchanged.
// CHECK-LABEL: @while_in_while
// CHECK-NEXT:    exg.while (%[[A:.+]] = %{{.+}}) : tensor<i1> {
// CHECK-NEXT:      %[[GO:.+]] = tensor.extract %[[A]][]
// CHECK-NEXT:      exg.condition(%[[GO]]) %[[A]]
// CHECK-NEXT:    } do (%[[B:.+]]) {
// CHECK-NEXT:      %[[INNER:.+]] = exg.while (%{{.+}} = %[[B]])
// CHECK:           } do
// CHECK:           }
// CHECK-NEXT:      exg.yield %[[INNER]]
func.func @while_in_while(%p: !Flag) -> !Flag {
  %r = "tosa.while_loop"(%p) ({
  ^bb0(%a: !Flag):
    tosa.yield %a : !Flag
  }, {
  ^bb0(%a: !Flag):
    %s = "tosa.while_loop"(%a) ({
    ^bb0(%b: !Flag):
      tosa.yield %b : !Flag
    }, {
    ^bb0(%b: !Flag):
      tosa.yield %p : !Flag
    }) : (!Flag) -> !Flag
    tosa.yield %s : !Flag
  }) : (!Flag) -> !Flag
  return %r : !Flag
}

// TOSA lets a result be less static than what the arms yield.
// CHECK-LABEL: @looser_result
// CHECK:         exg.if %{{.+}} -> tensor<4xf32>
// CHECK-NOT:     tensor.cast
func.func @looser_result(%p: !Flag, %x: !Data, %y: !Data) -> tensor<?xf32> {
  %r = "tosa.cond_if"(%p) ({
    tosa.yield %x : !Data
  }, {
    tosa.yield %y : !Data
  }) : (!Flag) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
