// RUN: exg-opt %s --exg-expand-sequences | FileCheck %s

// The index is checked, and clamped as unsigned, which also catches negative
// ones.
// CHECK-LABEL: @gather
// CHECK-SAME:    (%[[TABLE:.+]]: tensor<4x9xf32>, %[[IDS:.+]]: tensor<3xi32>)
// CHECK:         exg.require %{{.+}}, "an index is outside [0, 8]"
// CHECK:         linalg.generic
// CHECK-DAG:       %[[ROW:.+]] = linalg.index 0
// CHECK-DAG:       %[[I:.+]] = linalg.index 1
// CHECK:           %[[ID:.+]] = tensor.extract %[[IDS]][%[[I]]]
// CHECK-NEXT:      %[[WIDE:.+]] = arith.index_cast %[[ID]]
// CHECK-NEXT:      %[[LAST:.+]] = arith.constant 8 : index
// CHECK-NEXT:      %[[AT:.+]] = arith.minui %[[WIDE]], %[[LAST]]
// CHECK-NEXT:      tensor.extract %[[TABLE]][%[[ROW]], %[[AT]]]
exg.graph @gather(%table: tensor<4x9xf32>, %ids: tensor<3xi32>) -> tensor<4x3xf32> {
  %r = exg.gather %table[%ids] axis 1
      : tensor<4x9xf32>, tensor<3xi32> -> tensor<4x3xf32>
  exg.return %r : tensor<4x3xf32>
}

// CHECK-LABEL: @gather_from_nothing
// CHECK:         exg.require
// CHECK-NEXT:    %[[R:.+]] = tensor.empty
// CHECK-NEXT:    exg.return %[[R]]
exg.graph @gather_from_nothing(%table: tensor<0xf32>, %ids: tensor<3xi32>)
    -> tensor<3xf32> {
  %r = exg.gather %table[%ids] axis 0 : tensor<0xf32>, tensor<3xi32> -> tensor<3xf32>
  exg.return %r : tensor<3xf32>
}

// One slice a trip. The batch dimension has one element, and needs no loop.
// CHECK-LABEL: @scatter
// CHECK-SAME:    (%[[NEW:.+]]: tensor<1x3x4xf32>, %[[TABLE:.+]]: tensor<1x9x4xf32>,
// CHECK:         exg.require %{{.+}}, "an index is outside [0, 8]"
// CHECK:         exg.for %[[I:.+]] = {{.*}} carry (%[[DEST:.+]] = %[[TABLE]])
// CHECK-NOT:       exg.for
// CHECK:           %[[AT:.+]] = arith.minui
// CHECK-NEXT:      %[[ROW:.+]] = tensor.extract_slice %[[NEW]][0, %[[I]], 0] [1, 1, 4]
// CHECK-NEXT:      %[[NEXT:.+]] = tensor.insert_slice %[[ROW]] into %[[DEST]][0, %[[AT]], 0] [1, 1, 4]
// CHECK-NEXT:      exg.yield %[[NEXT]]
exg.graph @scatter(%new: tensor<1x3x4xf32>, %table: tensor<1x9x4xf32>,
                   %ids: tensor<1x3xi32>) -> tensor<1x9x4xf32> {
  %r = exg.scatter %new into %table[%ids] axis 1 batch_dims 1
      : tensor<1x3x4xf32> into tensor<1x9x4xf32>, tensor<1x3xi32>
  exg.return %r : tensor<1x9x4xf32>
}

// CHECK-LABEL: @scatter_nothing
// CHECK-SAME:    %[[TABLE:[^:]+]]: tensor<9xf32>)
// CHECK-NOT:     exg.for
// CHECK:         exg.return %[[TABLE]]
exg.graph @scatter_nothing(%new: tensor<0xf32>, %ids: tensor<0xi32>,
                           %table: tensor<9xf32>) -> tensor<9xf32> {
  %r = exg.scatter %new into %table[%ids] axis 0
      : tensor<0xf32> into tensor<9xf32>, tensor<0xi32>
  exg.return %r : tensor<9xf32>
}

// A slice with a run-time stride is no view, so it moves element by element.
// CHECK-LABEL: @irregular_strides
// CHECK:         linalg.generic
// CHECK:           tensor.extract %
// CHECK:         exg.for
// CHECK:           tensor.insert %
exg.graph @irregular_strides(%x: tensor<9xf32>, %by: index) -> tensor<9xf32> {
  %s = tensor.extract_slice %x[0] [3] [%by] : tensor<9xf32> to tensor<3xf32>
  %r = tensor.insert_slice %s into %x[1] [3] [%by] : tensor<3xf32> into tensor<9xf32>
  exg.return %r : tensor<9xf32>
}
