// From t = x + x, repeats nw += se; ne -= sw; sw += ne; se -= nw on the quadrants, and inserts all four at the end.
// Hazard: every quadrant is sliced from the old tensor, and shares its rows with one neighbour and its columns with
// another.
!T = tensor<256x256xf32>
!Q = tensor<128x128xf32>
func.func @main(%x: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %t0_init = tensor.empty() : !T
  %t0 = linalg.add ins(%x, %x : !T, !T) outs(%t0_init : !T) -> !T
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0) -> (!T) {
    %nw = tensor.extract_slice %t[0, 0] [128, 128] [1, 1] : !T to !Q
    %ne = tensor.extract_slice %t[0, 128] [128, 128] [1, 1] : !T to !Q
    %sw = tensor.extract_slice %t[128, 0] [128, 128] [1, 1] : !T to !Q
    %se = tensor.extract_slice %t[128, 128] [128, 128] [1, 1] : !T to !Q
    %nw1_init = tensor.empty() : !Q
    %nw1 = linalg.add ins(%nw, %se : !Q, !Q) outs(%nw1_init : !Q) -> !Q
    %ne1_init = tensor.empty() : !Q
    %ne1 = linalg.sub ins(%ne, %sw : !Q, !Q) outs(%ne1_init : !Q) -> !Q
    %sw1_init = tensor.empty() : !Q
    %sw1 = linalg.add ins(%sw, %ne1 : !Q, !Q) outs(%sw1_init : !Q) -> !Q
    %se1_init = tensor.empty() : !Q
    %se1 = linalg.sub ins(%se, %nw1 : !Q, !Q) outs(%se1_init : !Q) -> !Q
    %t1 = tensor.insert_slice %se1 into %t[128, 128] [128, 128] [1, 1] : !Q into !T
    %t2 = tensor.insert_slice %nw1 into %t1[0, 0] [128, 128] [1, 1] : !Q into !T
    %t3 = tensor.insert_slice %sw1 into %t2[128, 0] [128, 128] [1, 1] : !Q into !T
    %t4 = tensor.insert_slice %ne1 into %t3[0, 128] [128, 128] [1, 1] : !Q into !T
    scf.yield %t4 : !T
  }
  return %r : !T
}
