// Applies one dense layer three times, to a batch of two.

!State = tensor<2x4xf32>
!Matrix = tensor<4x4xf32>

exg.graph private @layer(%x: !State) -> !State {
  // A row for each output, as PyTorch stores them.
  %rows = arith.constant dense<[[1.0, 0.0, -1.0, 0.5], [0.5, 1.0, 0.0, -1.0],
                                [0.0, 0.5, 1.0, 0.0], [-1.0, 0.0, 0.5, 1.0]]> : !Matrix
  %weights = exg.transpose %rows [1, 0] : !Matrix -> !Matrix
  %product = exg.matmul %x, %weights : !State, !Matrix -> !State
  %y = exg.elementwise relu %product : !State -> !State
  exg.return %y : !State
}

exg.graph @main() -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %start = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [4.0, 3.0, 2.0, 1.0]]> : !State
  %end = exg.for %i = %c0 to %c3 step %c1 carry (%x = %start) : !State {
    %next = exg.call @layer(%x) : (!State) -> !State
    exg.yield %next : !State
  }
  %total = exg.reduce sum %end axes [1] : !State -> tensor<2xf32>
  exg.return %total : tensor<2xf32>
}
