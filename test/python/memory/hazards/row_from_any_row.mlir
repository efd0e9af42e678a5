// From t = x + x, sets t[i] += t[i * i] for i < n.
// Hazard: two whole rows are the same or disjoint, and an elementwise update is safe either way.
!T = tensor<256x256xf32>
!R = tensor<256xf32>
func.func @main(%x: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %t0_init = tensor.empty() : !T
  %t0 = linalg.add ins(%x, %x : !T, !T) outs(%t0_init : !T) -> !T
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0) -> (!T) {
    %j = arith.muli %i, %i : index
    %other = tensor.extract_slice %t[%j, 0] [1, 256] [1, 1] : !T to !R
    %row = tensor.extract_slice %t[%i, 0] [1, 256] [1, 1] : !T to !R
    %sum = linalg.add ins(%row, %other : !R, !R) outs(%row : !R) -> !R
    %next = tensor.insert_slice %sum into %t[%i, 0] [1, 256] [1, 1] : !R into !T
    scf.yield %next : !T
  }
  return %r : !T
}
