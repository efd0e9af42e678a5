// Where mask[i] is set swaps a and b, and elsewhere adds b to a. Returns a.
// Hazard: the carries trade places on only some trips.
!T = tensor<256x256xf32>
func.func @main(%x: !T, %y: !T, %mask: tensor<8xi1>, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %a0_init = tensor.empty() : !T
  %a0 = linalg.add ins(%x, %y : !T, !T) outs(%a0_init : !T) -> !T
  %b0_init = tensor.empty() : !T
  %b0 = linalg.mul ins(%x, %y : !T, !T) outs(%b0_init : !T) -> !T
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %a0, %b = %b0) -> (!T, !T) {
    %on = tensor.extract %mask[%i] : tensor<8xi1>
    %s:2 = scf.if %on -> (!T, !T) {
      scf.yield %b, %a : !T, !T
    } else {
      %a1 = linalg.add ins(%a, %b : !T, !T) outs(%a : !T) -> !T
      scf.yield %a1, %b : !T, !T
    }
    scf.yield %s#0, %s#1 : !T, !T
  }
  return %r#0 : !T
}
