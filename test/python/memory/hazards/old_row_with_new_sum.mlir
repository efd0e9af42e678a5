// From t = x + x, doubles row i, and adds the old row i times the new column sums to a total.
// Hazard: the read of the old row depends on the update, so it cannot move ahead of it; saving that row is enough.
!T = tensor<256x256xf32>
!R = tensor<256xf32>
func.func @main(%x: !T, %count: tensor<i32>) -> (!T, !R) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %zero = arith.constant 0.0 : f32
  %zeros_init = tensor.empty() : !R
  %zeros = linalg.fill ins(%zero : f32) outs(%zeros_init : !R) -> !R
  %t0_init = tensor.empty() : !T
  %t0 = linalg.add ins(%x, %x : !T, !T) outs(%t0_init : !T) -> !T
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0, %total = %zeros) -> (!T, !R) {
    %row = tensor.extract_slice %t[%i, 0] [1, 256] [1, 1] : !T to !R
    %twice_init = tensor.empty() : !R
    %twice = linalg.add ins(%row, %row : !R, !R) outs(%twice_init : !R) -> !R
    %next = tensor.insert_slice %twice into %t[%i, 0] [1, 256] [1, 1] : !R into !T
    %sums = linalg.reduce { arith.addf } ins(%next : !T) outs(%zeros : !R) dimensions = [0]
    %product_init = tensor.empty() : !R
    %product = linalg.mul ins(%row, %sums : !R, !R) outs(%product_init : !R) -> !R
    %total1 = linalg.add ins(%total, %product : !R, !R) outs(%total : !R) -> !R
    scf.yield %next, %total1 : !T, !R
  }
  return %r#0, %r#1 : !T, !R
}
