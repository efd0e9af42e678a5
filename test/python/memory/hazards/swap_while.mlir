// Repeats (a, b) = (b, a - b) in a while loop whose condition region does the swap, and returns a.
// Hazard: the carries trade places between the two regions, also on the way out.
!T = tensor<256x256xf32>
func.func @main(%x: !T, %y: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %a0_init = tensor.empty() : !T
  %a0 = linalg.add ins(%x, %y : !T, !T) outs(%a0_init : !T) -> !T
  %b0_init = tensor.empty() : !T
  %b0 = linalg.mul ins(%x, %y : !T, !T) outs(%b0_init : !T) -> !T
  %r:3 = scf.while (%i = %c0, %a = %a0, %b = %b0) : (index, !T, !T) -> (index, !T, !T) {
    %go = arith.cmpi slt, %i, %n : index
    scf.condition(%go) %i, %b, %a : index, !T, !T
  } do {
  ^bb0(%i: index, %b: !T, %a: !T):
    %d = linalg.sub ins(%a, %b : !T, !T) outs(%a : !T) -> !T
    %i1 = arith.addi %i, %c1 : index
    scf.yield %i1, %b, %d : index, !T, !T
  }
  return %r#2 : !T
}
