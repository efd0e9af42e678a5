// From u = x + x, repeats u[101:109] = u[100:108] - u[102:110]. Returns u - x.
// Hazard: the stencil covers eight rows, so changing buffers would move far more than a temporary does.
!T = tensor<256x256xf32>
!I = tensor<8x256xf32>
func.func @main(%x: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %u0_init = tensor.empty() : !T
  %u0 = linalg.add ins(%x, %x : !T, !T) outs(%u0_init : !T) -> !T
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%u = %u0) -> (!T) {
    %up = tensor.extract_slice %u[100, 0] [8, 256] [1, 1] : !T to !I
    %down = tensor.extract_slice %u[102, 0] [8, 256] [1, 1] : !T to !I
    %inner_init = tensor.empty() : !I
    %inner = linalg.sub ins(%up, %down : !I, !I) outs(%inner_init : !I) -> !I
    %next = tensor.insert_slice %inner into %u[101, 0] [8, 256] [1, 1] : !I into !T
    scf.yield %next : !T
  }
  %out_init = tensor.empty() : !T
  %out = linalg.sub ins(%r, %x : !T, !T) outs(%out_init : !T) -> !T
  return %out : !T
}
