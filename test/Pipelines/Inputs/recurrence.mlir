// A loop around a call, with a product, a gather and a variable.

!State = tensor<6x4xf32>

ml_program.global private mutable @state(dense<1.0> : !State) : !State

func.func private @cell(%h: !State, %w: tensor<4x4xf32>) -> !State
    attributes {no_inline} {
  %zero = arith.constant dense<0.0> : !State
  %p = linalg.matmul ins(%h, %w : !State, tensor<4x4xf32>)
                     outs(%zero : !State) -> !State
  %r = tosa.tanh %p : (!State) -> !State
  return %r : !State
}

func.func @main(%w: tensor<4x4xf32>, %ids: tensor<1x?xi32>) -> tensor<1x?x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %old = ml_program.global_load @state : !State
  %new = scf.for %i = %c0 to %c5 step %c1 iter_args(%h = %old) -> !State {
    %next = func.call @cell(%h, %w) : (!State, tensor<4x4xf32>) -> !State
    scf.yield %next : !State
  }
  ml_program.global_store @state = %new : !State
  %table = tensor.expand_shape %new [[0, 1], [2]] output_shape [1, 6, 4]
      : !State into tensor<1x6x4xf32>
  %r = tosa.gather %table, %ids
      : (tensor<1x6x4xf32>, tensor<1x?xi32>) -> tensor<1x?x4xf32>
  return %r : tensor<1x?x4xf32>
}
