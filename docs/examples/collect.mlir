// Returns the numbers that the Collatz sequence from `start` passes through.
func.func @main(%start: i64 loc("start")) -> (tensor<?xi64> {exg.name = "path"}) {
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %first = tensor.from_elements %start : tensor<1xi64>
  %init = tensor.cast %first : tensor<1xi64> to tensor<?xi64>
  %end:2 = scf.while (%n = %start, %path = %init) : (i64, tensor<?xi64>) -> (i64, tensor<?xi64>) {
    %goes_on = arith.cmpi sgt, %n, %c1 : i64
    scf.condition(%goes_on) %n, %path : i64, tensor<?xi64>
  } do {
  ^bb0(%n: i64, %path: tensor<?xi64>):
    %is_odd = arith.trunci %n : i64 to i1
    %half = arith.shrui %n, %c1 : i64
    %thrice = arith.muli %n, %c3 : i64
    %above = arith.addi %thrice, %c1 : i64
    %next = arith.select %is_odd, %above, %half : i64
    %row = tensor.from_elements %next : tensor<1xi64>
    %longer = tensor.concat dim(0) %path, %row : (tensor<?xi64>, tensor<1xi64>) -> tensor<?xi64>
    scf.yield %next, %longer : i64, tensor<?xi64>
  } loc("steps")
  return %end#1 : tensor<?xi64>
}
