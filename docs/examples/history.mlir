// Appends rows to those of earlier calls, and gives the sum of all.
exg.graph @main(%new: tensor<?x2xf32> {exg.dims = ["length", ""]} loc("new"),
                %past: tensor<?x2xf32> {exg.dims = ["rows", ""]} loc("past"))
    -> (tensor<2xf32> {exg.name = "sum"}, tensor<?x2xf32> {exg.name = "present"}) {
  %present = tensor.concat dim(0) %past, %new : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %sum = linalg.reduce { arith.addf } ins(%present : tensor<?x2xf32>) outs(%zeros : tensor<2xf32>) dimensions = [0]
  exg.return %sum, %present : tensor<2xf32>, tensor<?x2xf32>
}
