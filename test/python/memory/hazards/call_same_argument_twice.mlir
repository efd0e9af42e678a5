// From t = x + x, a call that stays repeats t = f(t, t), where f(a, b) = a + transpose(b).
// Hazard: the callee may update a in place only while b is another buffer.
!T = tensor<256x256xf32>
func.func private @add_transposed(%a: !T, %b: !T) -> !T attributes {no_inline} {
  %e = tensor.empty() : !T
  %flipped = linalg.transpose ins(%b : !T) outs(%e : !T) permutation = [1, 0]
  %sum = linalg.add ins(%a, %flipped : !T, !T) outs(%a : !T) -> !T
  return %sum : !T
}
func.func @main(%x: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %t0_init = tensor.empty() : !T
  %t0 = linalg.add ins(%x, %x : !T, !T) outs(%t0_init : !T) -> !T
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0) -> (!T) {
    %next = func.call @add_transposed(%t, %t) : (!T, !T) -> !T
    scf.yield %next : !T
  }
  return %r : !T
}
