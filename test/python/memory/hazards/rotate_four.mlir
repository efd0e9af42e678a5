// Repeats (a, b, c, d) = (b, c, d, a - c) from four computed tensors, and returns d.
// Hazard: four carries rotate, so the result may end in any of four buffers.
!T = tensor<256x256xf32>
func.func @main(%x: !T, %y: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %a0_init = tensor.empty() : !T
  %a0 = linalg.add ins(%x, %y : !T, !T) outs(%a0_init : !T) -> !T
  %b0_init = tensor.empty() : !T
  %b0 = linalg.sub ins(%x, %y : !T, !T) outs(%b0_init : !T) -> !T
  %g0_init = tensor.empty() : !T
  %g0 = linalg.mul ins(%x, %y : !T, !T) outs(%g0_init : !T) -> !T
  %d0_init = tensor.empty() : !T
  %d0 = linalg.mul ins(%x, %x : !T, !T) outs(%d0_init : !T) -> !T
  %r:4 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %a0, %b = %b0, %c = %g0, %d = %d0) -> (!T, !T, !T, !T) {
    %next_init = tensor.empty() : !T
    %next = linalg.sub ins(%a, %c : !T, !T) outs(%next_init : !T) -> !T
    scf.yield %b, %c, %d, %next : !T, !T, !T, !T
  }
  return %r#3 : !T
}
