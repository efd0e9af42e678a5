// From t = x + x, repeats even += odd; odd = even - odd on the even and the odd rows.
// Hazard: only their strides keep the two slices apart.
!T = tensor<256x256xf32>
!H = tensor<128x256xf32>
func.func @main(%x: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %t0_init = tensor.empty() : !T
  %t0 = linalg.add ins(%x, %x : !T, !T) outs(%t0_init : !T) -> !T
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0) -> (!T) {
    %even = tensor.extract_slice %t[0, 0] [128, 256] [2, 1] : !T to !H
    %odd = tensor.extract_slice %t[1, 0] [128, 256] [2, 1] : !T to !H
    %even1_init = tensor.empty() : !H
    %even1 = linalg.add ins(%even, %odd : !H, !H) outs(%even1_init : !H) -> !H
    %t1 = tensor.insert_slice %even1 into %t[0, 0] [128, 256] [2, 1] : !H into !T
    %odd1_init = tensor.empty() : !H
    %odd1 = linalg.sub ins(%even1, %odd : !H, !H) outs(%odd1_init : !H) -> !H
    %t2 = tensor.insert_slice %odd1 into %t1[1, 0] [128, 256] [2, 1] : !H into !T
    scf.yield %t2 : !T
  }
  return %r : !T
}
