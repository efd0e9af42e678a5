// From t = x + x, a call that stays sets t[i] = t[i] * x[i] for i < n.
// Hazard: the callee's arguments and result are rows at run-time offsets of larger buffers.
!T = tensor<256x256xf32>
!R = tensor<256xf32>
func.func private @scale(%row: !R, %by: !R) -> !R attributes {no_inline} {
  %product = linalg.mul ins(%row, %by : !R, !R) outs(%row : !R) -> !R
  return %product : !R
}
func.func @main(%x: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %t0_init = tensor.empty() : !T
  %t0 = linalg.add ins(%x, %x : !T, !T) outs(%t0_init : !T) -> !T
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0) -> (!T) {
    %row = tensor.extract_slice %t[%i, 0] [1, 256] [1, 1] : !T to !R
    %by = tensor.extract_slice %x[%i, 0] [1, 256] [1, 1] : !T to !R
    %new = func.call @scale(%row, %by) : (!R, !R) -> !R
    %next = tensor.insert_slice %new into %t[%i, 0] [1, 256] [1, 1] : !R into !T
    scf.yield %next : !T
  }
  return %r : !T
}
