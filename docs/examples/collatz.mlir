// Follows eight numbers down the Collatz sequence at once, and counts the steps
// that each takes to reach 1: a loop around a branch around a call.

!Numbers = tensor<8xi32>

// n / 2 where n is even, and 3n + 1 where it is odd; 1 stays.
func.func private @step(%n: !Numbers) -> !Numbers {
  %one = arith.constant dense<1> : !Numbers
  %three = arith.constant dense<3> : !Numbers
  %half = arith.shrui %n, %one : !Numbers
  %triple = arith.muli %n, %three : !Numbers
  %grown = arith.addi %triple, %one : !Numbers
  %odd = arith.trunci %n : !Numbers to tensor<8xi1>
  %next = arith.select %odd, %grown, %half : tensor<8xi1>, !Numbers
  %done = arith.cmpi eq, %n, %one : !Numbers
  %result = arith.select %done, %one, %next : tensor<8xi1>, !Numbers
  return %result : !Numbers
}

func.func @main() -> !Numbers {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %limit = arith.constant 200 : index
  %one = arith.constant dense<1> : !Numbers
  %zero = arith.constant dense<0> : !Numbers
  %start = arith.constant dense<[1, 2, 3, 6, 7, 9, 27, 97]> : !Numbers

  %end:2 = scf.for %i = %c0 to %limit step %c1
      iter_args(%n = %start, %steps = %zero) -> (!Numbers, !Numbers) {
    %running = arith.cmpi ne, %n, %one : !Numbers
    %some = tosa.reduce_any %running {axis = 0 : i32}
        : (tensor<8xi1>) -> tensor<1xi1>
    %go = tensor.extract %some[%c0] : tensor<1xi1>
    %next:2 = scf.if %go -> (!Numbers, !Numbers) {
      %moved = func.call @step(%n) : (!Numbers) -> !Numbers
      %taken = arith.extui %running : tensor<8xi1> to !Numbers
      %counted = arith.addi %steps, %taken : !Numbers
      scf.yield %moved, %counted : !Numbers, !Numbers
    } else {
      scf.yield %n, %steps : !Numbers, !Numbers
    }
    scf.yield %next#0, %next#1 : !Numbers, !Numbers
  }
  return %end#1 : !Numbers
}
