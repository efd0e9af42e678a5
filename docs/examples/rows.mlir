// Adds the start of the last row to a later part of row %i.

func.func private @add_to_row(%m: tensor<4x8xf32>, %i: index) -> tensor<4x8xf32> {
  %part = tensor.extract_slice %m[%i, 4] [1, 3] [1, 1] : tensor<4x8xf32> to tensor<3xf32>
  %start = tensor.extract_slice %m[3, 0] [1, 3] [1, 1] : tensor<4x8xf32> to tensor<3xf32>
  %sum = linalg.add ins(%part, %start : tensor<3xf32>, tensor<3xf32>) outs(%part : tensor<3xf32>) -> tensor<3xf32>
  %new = tensor.insert_slice %sum into %m[%i, 4] [1, 3] [1, 1] : tensor<3xf32> into tensor<4x8xf32>
  return %new : tensor<4x8xf32>
}
