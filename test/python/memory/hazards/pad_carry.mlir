// From u = x + x, repeats u = pad(u[:-2, 1:-1] - u[2:, 1:-1]) with a frame of ones. Returns u - x.
// Hazard: the next carry is a pad of a shifted read of the old one.
!T = tensor<256x256xf32>
!I = tensor<254x254xf32>
func.func @main(%x: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %one = arith.constant 1.0 : f32
  %u0_init = tensor.empty() : !T
  %u0 = linalg.add ins(%x, %x : !T, !T) outs(%u0_init : !T) -> !T
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%u = %u0) -> (!T) {
    %up = tensor.extract_slice %u[0, 1] [254, 254] [1, 1] : !T to !I
    %down = tensor.extract_slice %u[2, 1] [254, 254] [1, 1] : !T to !I
    %inner_init = tensor.empty() : !I
    %inner = linalg.sub ins(%up, %down : !I, !I) outs(%inner_init : !I) -> !I
    %next = tensor.pad %inner low[1, 1] high[1, 1] {
    ^bb0(%row: index, %column: index):
      tensor.yield %one : f32
    } : !I to !T
    scf.yield %next : !T
  }
  %out_init = tensor.empty() : !T
  %out = linalg.sub ins(%r, %x : !T, !T) outs(%out_init : !T) -> !T
  return %out : !T
}
