// For i < n, repeats (a, b) = (b, a - b) i times and then adds y to a. Returns a.
// Hazard: the inner loop leaves its carries in either order, and the outer loop must take them as they lie.
!T = tensor<256x256xf32>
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
    %s:2 = scf.for %j = %c0 to %i step %c1 iter_args(%p = %a, %q = %b) -> (!T, !T) {
      %d = linalg.sub ins(%p, %q : !T, !T) outs(%p : !T) -> !T
      scf.yield %q, %d : !T, !T
    }
    %a1 = linalg.add ins(%s#0, %y : !T, !T) outs(%s#0 : !T) -> !T
    scf.yield %a1, %s#1 : !T, !T
  }
  return %r#0 : !T
}
