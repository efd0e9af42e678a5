// Weighs the rows of a table by the softmax of their scores.
func.func @main(%scores: tensor<?xf32> {exg.dims = ["length"]} loc("scores"),
                %table: tensor<?x?xf32> {exg.dims = ["rows", "width"]} loc("table"))
    -> (tensor<?xf32> {exg.name = "mean"}) {
  %weights = exg.softmax %scores axis 0 : tensor<?xf32> -> tensor<?xf32>
  %mean = exg.matmul %weights, %table : tensor<?xf32>, tensor<?x?xf32> -> tensor<?xf32>
  return %mean : tensor<?xf32>
}
