// From t = x * y, adds x, a constant or a fresh y * y, by i modulo 3.
// Hazard: the arms give an input, a constant and a temporary.
!T = tensor<256x256xf32>
func.func @main(%x: !T, %y: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %c3 = arith.constant 3 : index
  %twos = arith.constant dense<2.0> : !T
  %t0_init = tensor.empty() : !T
  %t0 = linalg.mul ins(%x, %y : !T, !T) outs(%t0_init : !T) -> !T
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0) -> (!T) {
    %k = arith.remui %i, %c3 : index
    %pick = scf.index_switch %k -> !T
    case 0 {
      scf.yield %x : !T
    }
    case 1 {
      scf.yield %twos : !T
    }
    default {
      %square_init = tensor.empty() : !T
      %square = linalg.mul ins(%y, %y : !T, !T) outs(%square_init : !T) -> !T
      scf.yield %square : !T
    }
    %next = linalg.add ins(%t, %pick : !T, !T) outs(%t : !T) -> !T
    scf.yield %next : !T
  }
  return %r : !T
}
