// @patch is defined elsewhere. It changes the first two elements of its argument.

!T = tensor<8xf32>

exg.graph private @patch(!T {exg.modifies = [array<i64: 0>, array<i64: 2>]}) -> (!T {exg.aliases = 0})

exg.graph @main(%x: !T {exg.donated}) -> tensor<f32> {
  %y = exg.call @patch(%x) : (!T) -> !T
  %total = exg.reduce sum %y axes [0] : !T -> tensor<f32>
  exg.return %total : tensor<f32>
}
