// Replaces each inner element by the sum of its neighbours, three times.

exg.graph @main() -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %start = arith.constant dense<[1, 0, 0, 0, 0, 0, 0, 2]> : tensor<8xi32>
  %end = exg.for %i = %c0 to %c3 step %c1 carry (%x = %start) : tensor<8xi32> {
    %left = tensor.extract_slice %x[0] [6] [1] : tensor<8xi32> to tensor<6xi32>
    %right = tensor.extract_slice %x[2] [6] [1] : tensor<8xi32> to tensor<6xi32>
    %sum = exg.elementwise add %left, %right : tensor<6xi32>, tensor<6xi32> -> tensor<6xi32>
    %next = tensor.insert_slice %sum into %x[1] [6] [1] : tensor<6xi32> into tensor<8xi32>
    exg.yield %next : tensor<8xi32>
  }
  exg.return %end : tensor<8xi32>
}
