// Repeats t += y, and keeps the old t as the best where mask[i] is set. Returns the best.
// Hazard: one carry takes the other's old value on only some trips.
!T = tensor<256x256xf32>
func.func @main(%x: !T, %y: !T, %mask: tensor<8xi1>, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %t0_init = tensor.empty() : !T
  %t0 = linalg.mul ins(%x, %y : !T, !T) outs(%t0_init : !T) -> !T
  %best0_init = tensor.empty() : !T
  %best0 = linalg.add ins(%x, %y : !T, !T) outs(%best0_init : !T) -> !T
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0, %best = %best0) -> (!T, !T) {
    %on = tensor.extract %mask[%i] : tensor<8xi1>
    %best1 = scf.if %on -> (!T) {
      scf.yield %t : !T
    } else {
      scf.yield %best : !T
    }
    %next = linalg.add ins(%t, %y : !T, !T) outs(%t : !T) -> !T
    scf.yield %next, %best1 : !T, !T
  }
  return %r#1 : !T
}
