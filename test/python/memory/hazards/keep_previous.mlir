// Repeats (previous, t) = (t, t + t), and returns t - previous.
// Hazard: the old carry outlives its update, and the buffer to write is that of a carry which the body never reads.
!T = tensor<256x256xf32>
func.func @main(%x: !T, %y: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %p0_init = tensor.empty() : !T
  %p0 = linalg.add ins(%x, %y : !T, !T) outs(%p0_init : !T) -> !T
  %t0_init = tensor.empty() : !T
  %t0 = linalg.mul ins(%x, %y : !T, !T) outs(%t0_init : !T) -> !T
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%previous = %p0, %t = %t0) -> (!T, !T) {
    %next = linalg.add ins(%t, %t : !T, !T) outs(%t : !T) -> !T
    scf.yield %t, %next : !T, !T
  }
  %out_init = tensor.empty() : !T
  %out = linalg.sub ins(%r#1, %r#0 : !T, !T) outs(%out_init : !T) -> !T
  return %out : !T
}
