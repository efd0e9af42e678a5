// Stacks the results of a loop, a branch and a call that stays, and the loop's result again.
// Hazard: the producers are regions, and one value has two places in the concat.
!T = tensor<256x256xf32>
!P = tensor<64x256xf32>
func.func private @square(%a: !P) -> !P attributes {no_inline} {
  %product_init = tensor.empty() : !P
  %product = linalg.mul ins(%a, %a : !P, !P) outs(%product_init : !P) -> !P
  return %product : !P
}
func.func @main(%x: !P, %mask: tensor<8xi1>, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %t0_init = tensor.empty() : !P
  %t0 = linalg.add ins(%x, %x : !P, !P) outs(%t0_init : !P) -> !P
  %looped = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0) -> (!P) {
    %next = linalg.add ins(%t, %x : !P, !P) outs(%t : !P) -> !P
    scf.yield %next : !P
  }
  %on = tensor.extract %mask[%c0] : tensor<8xi1>
  %picked = scf.if %on -> (!P) {
    %sum_init = tensor.empty() : !P
    %sum = linalg.add ins(%looped, %x : !P, !P) outs(%sum_init : !P) -> !P
    scf.yield %sum : !P
  } else {
    %product_init = tensor.empty() : !P
    %product = linalg.mul ins(%looped, %x : !P, !P) outs(%product_init : !P) -> !P
    scf.yield %product : !P
  }
  %called = func.call @square(%x) : (!P) -> !P
  %all = tensor.concat dim(0) %looped, %picked, %called, %looped : (!P, !P, !P, !P) -> !T
  return %all : !T
}
