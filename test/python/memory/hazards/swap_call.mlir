// Repeats (a, b) = (b, a - b) through a call that stays, and returns a.
// Hazard: each result of the callee lies in the buffer of the other argument.
!T = tensor<256x256xf32>
func.func private @step(%a: !T, %b: !T) -> (!T, !T) attributes {no_inline} {
  %d = linalg.sub ins(%a, %b : !T, !T) outs(%a : !T) -> !T
  return %b, %d : !T, !T
}
func.func @main(%x: !T, %y: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %a0_init = tensor.empty() : !T
  %a0 = linalg.add ins(%x, %y : !T, !T) outs(%a0_init : !T) -> !T
  %b0_init = tensor.empty() : !T
  %b0 = linalg.mul ins(%x, %y : !T, !T) outs(%b0_init : !T) -> !T
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %a0, %b = %b0) -> (!T, !T) {
    %s:2 = func.call @step(%a, %b) : (!T, !T) -> (!T, !T)
    scf.yield %s#0, %s#1 : !T, !T
  }
  return %r#0 : !T
}
