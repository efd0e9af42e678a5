// Keeps a running total.

ml_program.global private mutable @total(dense<0> : tensor<4xi32>) : tensor<4xi32>

func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  %scale = arith.constant dense<[60, 120, 180, 240]> : tensor<4xi32>
  %old = ml_program.global_load @total : tensor<4xi32>
  %share = arith.divsi %scale, %x : tensor<4xi32>
  %new = arith.addi %old, %share : tensor<4xi32>
  ml_program.global_store @total = %new : tensor<4xi32>
  return %new : tensor<4xi32>
}
