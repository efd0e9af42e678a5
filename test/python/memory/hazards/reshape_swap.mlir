// Repeats (a, b) = (b, a - b), where b is carried flat. Returns a.
// Hazard: the carries that trade places have different shapes.
!T = tensor<256x256xf32>
!F = tensor<65536xf32>
func.func @main(%x: !T, %y: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %a0_init = tensor.empty() : !T
  %a0 = linalg.add ins(%x, %y : !T, !T) outs(%a0_init : !T) -> !T
  %product_init = tensor.empty() : !T
  %product = linalg.mul ins(%x, %y : !T, !T) outs(%product_init : !T) -> !T
  %b0 = tensor.collapse_shape %product [[0, 1]] : !T into !F
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %a0, %b = %b0) -> (!T, !F) {
    %square = tensor.expand_shape %b [[0, 1]] output_shape [256, 256] : !F into !T
    %d = linalg.sub ins(%a, %square : !T, !T) outs(%a : !T) -> !T
    %flat = tensor.collapse_shape %d [[0, 1]] : !T into !F
    scf.yield %square, %flat : !T, !F
  }
  return %r#0 : !T
}
