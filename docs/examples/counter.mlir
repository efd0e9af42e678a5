// Three entry points that share a variable.

exg.variable @count = dense<0> : tensor<i32>

exg.graph @init() {
  %ten = arith.constant dense<10> : tensor<i32>
  exg.write @count, %ten : tensor<i32>
  exg.return
}

exg.graph @step() {
  %old = exg.read @count : tensor<i32>
  %new = exg.elementwise add %old, %old : tensor<i32>, tensor<i32> -> tensor<i32>
  exg.write @count, %new : tensor<i32>
  exg.return
}

exg.graph @read() -> tensor<i32> {
  %count = exg.read @count : tensor<i32>
  exg.return %count : tensor<i32>
}
