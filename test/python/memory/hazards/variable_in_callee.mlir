// Where mask[i] is set, a call that stays adds a row to row i of a variable. Returns how much the column sums grew.
// Hazard: the caller reads the variable before the calls change it, and uses that value after them.
!T = tensor<256x256xf32>
!R = tensor<256xf32>
tosa.variable @table = dense<1.0> : tensor<256x256xf32>
func.func private @add_to_row(%i: index, %token: !R) attributes {no_inline} {
  %t = tosa.variable_read @table : !T
  %row = tensor.extract_slice %t[%i, 0] [1, 256] [1, 1] : !T to !R
  %sum_init = tensor.empty() : !R
  %sum = linalg.add ins(%row, %token : !R, !R) outs(%sum_init : !R) -> !R
  %next = tensor.insert_slice %sum into %t[%i, 0] [1, 256] [1, 1] : !R into !T
  tosa.variable_write @table, %next : !T
  return
}
func.func @main(%token: !R, %mask: tensor<8xi1>, %count: tensor<i32>) -> !R {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %before = tosa.variable_read @table : !T
  scf.for %i = %c0 to %n step %c1 {
    %on = tensor.extract %mask[%i] : tensor<8xi1>
    scf.if %on {
      func.call @add_to_row(%i, %token) : (index, !R) -> ()
    }
  }
  %after = tosa.variable_read @table : !T
  %zero = arith.constant 0.0 : f32
  %zeros_init = tensor.empty() : !R
  %zeros = linalg.fill ins(%zero : f32) outs(%zeros_init : !R) -> !R
  %old = linalg.reduce { arith.addf } ins(%before : !T) outs(%zeros : !R) dimensions = [0]
  %new = linalg.reduce { arith.addf } ins(%after : !T) outs(%zeros : !R) dimensions = [0]
  %out_init = tensor.empty() : !R
  %out = linalg.sub ins(%new, %old : !R, !R) outs(%out_init : !R) -> !R
  return %out : !R
}
