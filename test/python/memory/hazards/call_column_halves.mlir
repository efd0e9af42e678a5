// From t = x + x, a call that stays repeats left += right, and then right += left.
// Hazard: two strided slices of one buffer go to a callee that updates one of them.
!T = tensor<256x256xf32>
!H = tensor<256x128xf32>
func.func private @accumulate(%a: !H, %b: !H) -> !H attributes {no_inline} {
  %sum = linalg.add ins(%a, %b : !H, !H) outs(%a : !H) -> !H
  return %sum : !H
}
func.func @main(%x: !T, %count: tensor<i32>) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n_i32 = tensor.extract %count[] : tensor<i32>
  %n = arith.index_cast %n_i32 : i32 to index
  %t0_init = tensor.empty() : !T
  %t0 = linalg.add ins(%x, %x : !T, !T) outs(%t0_init : !T) -> !T
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0) -> (!T) {
    %left = tensor.extract_slice %t[0, 0] [256, 128] [1, 1] : !T to !H
    %right = tensor.extract_slice %t[0, 128] [256, 128] [1, 1] : !T to !H
    %left1 = func.call @accumulate(%left, %right) : (!H, !H) -> !H
    %right1 = func.call @accumulate(%right, %left1) : (!H, !H) -> !H
    %t1 = tensor.insert_slice %left1 into %t[0, 0] [256, 128] [1, 1] : !H into !T
    %t2 = tensor.insert_slice %right1 into %t1[0, 128] [256, 128] [1, 1] : !H into !T
    scf.yield %t2 : !T
  }
  return %r : !T
}
