//===- RecurrentOps.td - Ops that step along a sequence ----*- tablegen -*-===//

#ifndef EXG_IR_RECURRENTOPS_TD
#define EXG_IR_RECURRENTOPS_TD

include "exg/IR/ComputeBase.td"

def Exg_ScanOp : Exg_Op<"scan", [
    AttrSizedOperandSegments, RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Runs a region on each row of some tensors, and stacks results";
  let description = [{
    The body takes one row of each input, then the carries. It yields the next
    carries, then one row of each output. The results are the last carries,
    then the outputs. With `reverse` the rows are visited from the last to the
    first; each output row still lies where its input rows do. The body may use
    outer values.

    Constraints:
    - (C1) There is an input, and all inputs have the same first dimension.
    - (C2) The body's arguments are the inputs' rows and the carries.
    - (C3) The body ends in an `exg.yield` of the carries and of tensors.
    - (C4) The results are the carries and those tensors, stacked.

    Example:

        %total, %sums = exg.scan (%xs : tensor<5x3xf32>)
            carry (%zero : tensor<3xf32>) -> tensor<3xf32>, tensor<5x3xf32> {
        ^bb0(%x: tensor<3xf32>, %sum: tensor<3xf32>):
          %next = arith.addf %sum, %x : tensor<3xf32>
          exg.yield %next, %next : tensor<3xf32>, tensor<3xf32>
        }
  }];
  let arguments = (ins Variadic<AnyRankedTensor>:$inputs,
                       Variadic<AnyType>:$init_values, UnitAttr:$reverse);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    ` ` `(` $inputs `:` type($inputs) `)`
    (`carry` ` ` `(` $init_values^ `:` type($init_values) `)`)?
    (`reverse` $reverse^)? (`->` type($results)^)? $bodyRegion attr-dict
  }];
  let hasRegionVerifier = 1;
}

class Exg_RecurrentLayerOp<string mnemonic> : Exg_ComputeOp<mnemonic> {
  let assemblyFormat = [{
    operands (`reverse` $reverse^)? attr-dict `:`
    functional-type(operands, results)
  }];
}

def Exg_LstmOp : Exg_RecurrentLayerOp<"lstm"> {
  let summary = "Runs a long short-term memory layer over a sequence";
  let description = [{
    For each row `x` of `input`, from the last with `reverse`:

        i, f, g, o = split(x @ weights + h @ recurrence + bias, 4)
        c = sigmoid(f) * c + sigmoid(i) * tanh(g)
        h = sigmoid(o) * tanh(c)

    `input` is `[T, B, I]`, `weights` is `[I, 4H]`, `recurrence` is `[H, 4H]`,
    `bias` is `[4H]`, and `hidden` and `cell`, the first `h` and `c`, are
    `[B, H]`. The results are all `h` as `[T, B, H]`, the last `h` and the last
    `c`.

    Constraints:
    - (C1) The operands have one element type and the shapes above.

    Example:

        %ys, %h, %c = exg.lstm %xs, %w, %r, %b, %h0, %c0
            : (tensor<5x1x3xf32>, tensor<3x8xf32>, tensor<2x8xf32>,
               tensor<8xf32>, tensor<1x2xf32>, tensor<1x2xf32>)
            -> (tensor<5x1x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>)
  }];
  let arguments = (ins
    Exg_FloatTensor:$input, Exg_FloatTensor:$weights,
    Exg_FloatTensor:$recurrence, Exg_FloatTensor:$bias, Exg_FloatTensor:$hidden,
    Exg_FloatTensor:$cell, UnitAttr:$reverse);
  let results = (outs AnyRankedTensor:$outputs, AnyRankedTensor:$last_hidden,
                      AnyRankedTensor:$last_cell);
}

def Exg_GruOp : Exg_RecurrentLayerOp<"gru"> {
  let summary = "Runs a gated recurrent unit layer over a sequence";
  let description = [{
    For each row `x` of `input`, from the last with `reverse`:

        xr, xz, xn = split(x @ weights + bias, 3)
        hr, hz, hn = split(h @ recurrence + recurrence_bias, 3)
        z = sigmoid(xz + hz)
        n = tanh(xn + sigmoid(xr + hr) * hn)
        h = (1 - z) * n + z * h

    `input` is `[T, B, I]`, `weights` is `[I, 3H]`, `recurrence` is `[H, 3H]`,
    both biases are `[3H]`, and `hidden`, the first `h`, is `[B, H]`. The
    results are all `h` as `[T, B, H]`, and the last.

    Constraints:
    - (C1) The operands have one element type and the shapes above.

    Example:

        %ys, %h = exg.gru %xs, %w, %r, %b, %rb, %h0
            : (tensor<5x1x3xf32>, tensor<3x6xf32>, tensor<2x6xf32>,
               tensor<6xf32>, tensor<6xf32>, tensor<1x2xf32>)
            -> (tensor<5x1x2xf32>, tensor<1x2xf32>)
  }];
  let arguments = (ins
    Exg_FloatTensor:$input, Exg_FloatTensor:$weights,
    Exg_FloatTensor:$recurrence, Exg_FloatTensor:$bias,
    Exg_FloatTensor:$recurrence_bias, Exg_FloatTensor:$hidden,
    UnitAttr:$reverse);
  let results = (outs AnyRankedTensor:$outputs, AnyRankedTensor:$last_hidden);
}

#endif // EXG_IR_RECURRENTOPS_TD
