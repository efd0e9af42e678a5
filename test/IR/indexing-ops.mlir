// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// The shape of the indices takes the place of the axis.
// CHECK-LABEL: @gather
// CHECK-SAME:    (%[[TABLE:.+]]: tensor<2x9x4xf32>, %[[IDS:.+]]: tensor<2x3xi32>)
// CHECK-NEXT:    exg.gather %[[TABLE]][%[[IDS]]] axis 0 :
// CHECK-SAME:        tensor<2x9x4xf32>, tensor<2x3xi32> -> tensor<2x3x9x4xf32>
// CHECK-NEXT:    exg.gather %[[TABLE]][%[[IDS]]] axis 2 batch_dims 1 :
// CHECK-SAME:        -> tensor<2x9x3xf32>
exg.graph @gather(%table: tensor<2x9x4xf32>, %ids: tensor<2x3xi32>) {
  %a = exg.gather %table[%ids] axis 0
      : tensor<2x9x4xf32>, tensor<2x3xi32> -> tensor<2x3x9x4xf32>
  %b = exg.gather %table[%ids] axis 2 batch_dims 1
      : tensor<2x9x4xf32>, tensor<2x3xi32> -> tensor<2x9x3xf32>
  exg.return
}

// CHECK-LABEL: @gather_one_from_dynamic
// CHECK-NEXT:    tensor<?x4xf32>, tensor<index> -> tensor<4xf32>
exg.graph @gather_one_from_dynamic(%table: tensor<?x4xf32>, %id: tensor<index>) {
  %row = exg.gather %table[%id] axis 0
      : tensor<?x4xf32>, tensor<index> -> tensor<4xf32>
  exg.return
}

// CHECK-LABEL: @scatter
// CHECK-SAME:    (%[[NEW:.+]]: tensor<2x3xf32>, %[[TABLE:.+]]: tensor<2x9xf32>, %[[IDS:.+]]: tensor<2x3xi32>)
// CHECK-NEXT:    exg.scatter %[[NEW]] into %[[TABLE]][%[[IDS]]] axis 1 batch_dims 1 :
// CHECK-SAME:        tensor<2x3xf32> into tensor<2x9xf32>, tensor<2x3xi32>
exg.graph @scatter(%new: tensor<2x3xf32>, %table: tensor<2x9xf32>,
                   %ids: tensor<2x3xi32>) {
  %r = exg.scatter %new into %table[%ids] axis 1 batch_dims 1
      : tensor<2x3xf32> into tensor<2x9xf32>, tensor<2x3xi32>
  exg.return
}
