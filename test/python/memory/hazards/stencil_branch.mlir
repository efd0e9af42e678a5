// From u = x + x, sets u[1:-1] = u[:-2] - u[2:] where mask[i] is set, and adds x elsewhere.
// Hazard: one arm changes buffers, and the other works in place and changes the border too.
!T = tensor<256x256xf32>
!I = tensor<254x256xf32>
func.func @main(%x: !T, %mask: tensor<8xi1>, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %u0_init = tensor.empty() : !T
  %u0 = linalg.add ins(%x, %x : !T, !T) outs(%u0_init : !T) -> !T
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%u = %u0) -> (!T) {
    %on = tensor.extract %mask[%i] : tensor<8xi1>
    %next = scf.if %on -> (!T) {
      %up = tensor.extract_slice %u[0, 0] [254, 256] [1, 1] : !T to !I
      %down = tensor.extract_slice %u[2, 0] [254, 256] [1, 1] : !T to !I
      %inner_init = tensor.empty() : !I
      %inner = linalg.sub ins(%up, %down : !I, !I) outs(%inner_init : !I) -> !I
      %v = tensor.insert_slice %inner into %u[1, 0] [254, 256] [1, 1] : !I into !T
      scf.yield %v : !T
    } else {
      %v = linalg.add ins(%u, %x : !T, !T) outs(%u : !T) -> !T
      scf.yield %v : !T
    }
    scf.yield %next : !T
  }
  return %r : !T
}
