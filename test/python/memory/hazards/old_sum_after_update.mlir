// From t = x + x, adds x to t and then adds the column sums of the old t to a total.
// Hazard: a reduction reads the whole old tensor after the update.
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
    %next = linalg.add ins(%t, %x : !T, !T) outs(%t : !T) -> !T
    %total1 = linalg.reduce { arith.addf } ins(%t : !T) outs(%total : !R) dimensions = [0]
    scf.yield %next, %total1 : !T, !R
  }
  return %r#0, %r#1 : !T, !R
}
