// A residual block around an op that exg lacks. The locations name the values.

!T = tensor<4xf32>

exg.graph @main(%x: !T loc("x"), %bias: !T loc("bias")) -> !T {
  %shifted = exg.elementwise add %x, %bias : !T, !T -> !T loc("shifted")
  %hidden = exg.sequence "swish" (%shifted) : (!T) -> !T {
  ^bb0(%a: !T):
    %gate = exg.elementwise sigmoid %a : !T -> !T
    %gated = exg.elementwise mul %a, %gate : !T, !T -> !T
    exg.yield %gated : !T
  } loc("hidden")
  %y = exg.elementwise add %x, %hidden : !T, !T -> !T loc("y")
  exg.return %y : !T
}
