// Reads a variable, adds a row to its row i where mask[i] is set, and writes it back. Returns its column sums.
// Hazard: the variable's value passes through a loop, a branch and a call that stays.
!T = tensor<256x256xf32>
!R = tensor<256xf32>
tosa.variable @table = dense<1.0> : tensor<256x256xf32>
func.func private @add_to_row(%t: !T, %i: index, %token: !R) -> !T attributes {no_inline} {
  %row = tensor.extract_slice %t[%i, 0] [1, 256] [1, 1] : !T to !R
  %sum_init = tensor.empty() : !R
  %sum = linalg.add ins(%row, %token : !R, !R) outs(%sum_init : !R) -> !R
  %next = tensor.insert_slice %sum into %t[%i, 0] [1, 256] [1, 1] : !R into !T
  return %next : !T
}
func.func @main(%token: !R, %mask: tensor<8xi1>, %count: tensor<i32>) -> !R {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %t0 = tosa.variable_read @table : !T
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0) -> (!T) {
    %on = tensor.extract %mask[%i] : tensor<8xi1>
    %next = scf.if %on -> (!T) {
      %u = func.call @add_to_row(%t, %i, %token) : (!T, index, !R) -> !T
      scf.yield %u : !T
    } else {
      scf.yield %t : !T
    }
    scf.yield %next : !T
  }
  tosa.variable_write @table, %r : !T
  %table = tosa.variable_read @table : !T
  %zero = arith.constant 0.0 : f32
  %zeros_init = tensor.empty() : !R
  %zeros = linalg.fill ins(%zero : f32) outs(%zeros_init : !R) -> !R
  %sums = linalg.reduce { arith.addf } ins(%table : !T) outs(%zeros : !R) dimensions = [0]
  return %sums : !R
}
