// Tells vertical stripes (class 0) from horizontal ones (class 1) in an image of 32 x 32 bytes.

func.func @main(%image: tensor<1x32x32x1xi8>) -> tensor<1x1x1x2xi8> {
  %zero = arith.constant dense<0> : tensor<1xi8>
  %zero32 = arith.constant dense<0> : tensor<1xi32>
  %multiplier = arith.constant dense<1073741824> : tensor<1xi32>
  %shift = arith.constant dense<30> : tensor<1xi8>

  // How much brighter a pixel is than the one to its right, and than the one below.
  %filters = arith.constant dense<[[[[1], [-1]], [[0], [0]]], [[[1], [0]], [[-1], [0]]]]> : tensor<2x2x2x1xi8>
  %sums = tosa.conv2d %image, %filters, %zero32, %zero, %zero
      {acc_type = i32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (tensor<1x32x32x1xi8>, tensor<2x2x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x31x31x2xi32>
  %edges = tosa.rescale %sums, %multiplier, %shift, %zero32, %zero
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<1x31x31x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x31x31x2xi8>

  // The mean of the strongest edges of each neighbourhood.
  %strongest = tosa.max_pool2d %edges
      {kernel = array<i64: 4, 4>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x31x31x2xi8>) -> tensor<1x28x28x2xi8>
  %scores = tosa.avg_pool2d %strongest, %zero, %zero
      {acc_type = i32, kernel = array<i64: 28, 28>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x28x28x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1x2xi8>
  return %scores : tensor<1x1x1x2xi8>
}
