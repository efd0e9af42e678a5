// Repeats (a, b) = (a + b, a - b), and returns a - b.
// Hazard: both new carries read both old ones, so whichever is written first needs a third buffer.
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
    %s = linalg.add ins(%a, %b : !T, !T) outs(%a : !T) -> !T
    %d = linalg.sub ins(%a, %b : !T, !T) outs(%b : !T) -> !T
    scf.yield %s, %d : !T, !T
  }
  %out_init = tensor.empty() : !T
  %out = linalg.sub ins(%r#0, %r#1 : !T, !T) outs(%out_init : !T) -> !T
  return %out : !T
}
