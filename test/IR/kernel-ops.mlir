// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @value_form_on_tensors
// CHECK-SAME:    (%[[X:.+]]: tensor<4xf32>, %[[OUT:.+]]: tensor<4xf32>)
// CHECK-NEXT:    exg.kernel ins(%[[X]] : tensor<4xf32>) outs(%[[OUT]] : tensor<4xf32>) in_place [0] {
// CHECK-NEXT:    ^bb0(%[[A:.+]]: tensor<4xf32>):
// CHECK-NEXT:      %[[E:.+]] = math.exp %[[A]]
// CHECK-NEXT:      exg.yield %[[E]] : tensor<4xf32>
// CHECK-NEXT:    } -> tensor<4xf32>
exg.graph @value_form_on_tensors(%x: tensor<4xf32>, %out: tensor<4xf32>) {
  %y = exg.kernel ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>)
      in_place [0] {
  ^bb0(%a: tensor<4xf32>):
    %e = math.exp %a : tensor<4xf32>
    exg.yield %e : tensor<4xf32>
  } -> tensor<4xf32>
  exg.return
}

// The body sees tensors even where the operands are strided buffers.
// CHECK-LABEL: @value_form_on_buffers
// CHECK-NEXT:    exg.kernel ins(%{{.+}} : memref<4xf32, strided<[2]>>)
// CHECK-SAME:        copy "repacked" attributes {note} {
// CHECK-NEXT:    ^bb0(%{{.+}}: tensor<4xf32>):
exg.graph @value_form_on_buffers(%x: memref<4xf32, strided<[2]>>,
                                 %out: memref<4xf32>) {
  exg.kernel ins(%x : memref<4xf32, strided<[2]>>) outs(%out : memref<4xf32>)
      copy "repacked" attributes {note} {
  ^bb0(%a: tensor<4xf32>):
    exg.yield %a : tensor<4xf32>
  }
  exg.return
}

// CHECK-LABEL: @buffer_form_without_inputs
// CHECK-SAME:    (%[[OUT:.+]]: memref<4xf32>)
// CHECK-NEXT:    exg.kernel outs(%[[OUT]] : memref<4xf32>) {
// CHECK-NEXT:    ^bb0(%{{.+}}: memref<4xf32>):
// CHECK-NEXT:      exg.yield{{$}}
exg.graph @buffer_form_without_inputs(%out: memref<4xf32>) {
  exg.kernel outs(%out : memref<4xf32>) {
  ^bb0(%o: memref<4xf32>):
    exg.yield
  }
  exg.return
}
