// Stores the exponential of a row in a cache, and gives the sum of the row that it replaces.

!Cache = tensor<64x16xf32>
!Row = tensor<16xf32>

func.func @step(%cache: !Cache {bufferization.writable = true}, %row: !Row, %i: index) -> (!Cache, f32) {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %old = tensor.extract_slice %cache[%i, 0] [1, 16] [1, 1] : !Cache to !Row
  %sum = linalg.reduce { arith.addf } ins(%old : !Row) outs(%zero : tensor<f32>) dimensions = [0]
  %total = tensor.extract %sum[] : tensor<f32>
  %empty = tensor.empty() : !Row
  %new = linalg.exp ins(%row : !Row) outs(%empty : !Row) -> !Row
  %updated = tensor.insert_slice %new into %cache[%i, 0] [1, 16] [1, 1] : !Row into !Cache
  return %updated, %total : !Cache, f32
}
