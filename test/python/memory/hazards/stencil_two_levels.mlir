// A leapfrog step: old[1:-1] = u[:-2] + u[2:] - old[1:-1], and then the two levels trade places. Returns u.
// Hazard: the stencil overwrites the older level in place, and the carries rotate.
!T = tensor<256x256xf32>
!I = tensor<254x256xf32>
func.func @main(%x: !T, %y: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %old0_init = tensor.empty() : !T
  %old0 = linalg.add ins(%x, %y : !T, !T) outs(%old0_init : !T) -> !T
  %u0_init = tensor.empty() : !T
  %u0 = linalg.mul ins(%x, %y : !T, !T) outs(%u0_init : !T) -> !T
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%old = %old0, %u = %u0) -> (!T, !T) {
    %up = tensor.extract_slice %u[0, 0] [254, 256] [1, 1] : !T to !I
    %down = tensor.extract_slice %u[2, 0] [254, 256] [1, 1] : !T to !I
    %before = tensor.extract_slice %old[1, 0] [254, 256] [1, 1] : !T to !I
    %sum_init = tensor.empty() : !I
    %sum = linalg.add ins(%up, %down : !I, !I) outs(%sum_init : !I) -> !I
    %inner_init = tensor.empty() : !I
    %inner = linalg.sub ins(%sum, %before : !I, !I) outs(%inner_init : !I) -> !I
    %next = tensor.insert_slice %inner into %old[1, 0] [254, 256] [1, 1] : !I into !T
    scf.yield %u, %next : !T, !T
  }
  return %r#1 : !T
}
