//===- LayerOps.td - Activations, norms and attention ------*- tablegen -*-===//
//
// All of these compute f16 and bf16 in f32, and round once at the end.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_IR_LAYEROPS_TD
#define EXG_IR_LAYEROPS_TD

include "exg/IR/ComputeBase.td"

class Exg_SoftmaxBase<string mnemonic> : Exg_ComputeOp<mnemonic> {
  let arguments = (ins Exg_FloatTensor:$input, I64Attr:$axis);
  let assemblyFormat = [{
    $input `axis` $axis attr-dict `:` type($input) `->` type($result)
  }];
}

def Exg_SoftmaxOp : Exg_SoftmaxBase<"softmax"> {
  let summary = "Computes `exp(x) / sum(exp(x))` along an axis";
  let description = [{
    The maximum is subtracted first, so large inputs do not overflow. A row
    with NaN or +inf, or with only -inf, gives NaN.

    Constraints:
    - (C1) `axis` is a dimension of the input.

    Example:

        %y = exg.softmax %x axis 1 : tensor<2x3xf32> -> tensor<2x3xf32>
  }];
}

def Exg_LogSoftmaxOp : Exg_SoftmaxBase<"log_softmax"> {
  let summary = "Computes `x - log(sum(exp(x)))` along an axis";
  let description = [{
    It stays finite where the softmax itself would round to zero.

    Constraints:
    - (C1) `axis` is a dimension of the input.

    Example:

        %y = exg.log_softmax %x axis 1 : tensor<2x3xf32> -> tensor<2x3xf32>
  }];
}

class Exg_NormBase<string mnemonic>
    : Exg_ComputeOp<mnemonic, [AttrSizedOperandSegments]> {
  let arguments = (ins
    Exg_FloatTensor:$input, Optional<Exg_FloatTensor>:$scale,
    Optional<Exg_FloatTensor>:$bias, I64Attr:$axis,
    DefaultValuedAttr<F64Attr, "1e-5">:$epsilon);
  let assemblyFormat = [{
    $input (`scale` $scale^)? (`bias` $bias^)? `axis` $axis
    (`epsilon` $epsilon^)? attr-dict `:` functional-type(operands, results)
  }];
}

def Exg_LayerNormOp : Exg_NormBase<"layer_norm"> {
  let summary = "Normalizes to zero mean and unit variance";
  let description = [{
    Computes `(x - mean) / sqrt(variance + epsilon) * scale + bias`, over the
    dimensions from `axis` on. The variance is taken from the centred values,
    so a large mean does not cancel it.

    Constraints:
    - (C1) `axis` is a dimension of the input.
    - (C2) `scale` and `bias` have the input's element type and broadcast to
      its shape.

    Example:

        %y = exg.layer_norm %x scale %s bias %b axis 1
            : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  }];
}

def Exg_RmsNormOp : Exg_NormBase<"rms_norm"> {
  let summary = "Normalizes to a root mean square of one";
  let description = [{
    Computes `x / sqrt(mean(x * x) + epsilon) * scale + bias`, over the
    dimensions from `axis` on.

    Constraints:
    - (C1) `axis` is a dimension of the input.
    - (C2) `scale` and `bias` have the input's element type and broadcast to
      its shape.

    Example:

        %y = exg.rms_norm %x scale %s axis 1 epsilon 1.0e-6
            : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  }];
}

def Exg_GeluOp : Exg_Op<"gelu", [Pure, SameOperandsAndResultType]> {
  let summary = "Computes `x / 2 * (1 + erf(x / sqrt(2)))`";
  let description = [{
    With `approximate`, `tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))` takes the
    place of the error function.

    Example:

        %y = exg.gelu %x approximate : tensor<4xf32>
  }];
  let arguments = (ins Exg_FloatTensor:$input, UnitAttr:$approximate);
  let results = (outs Exg_FloatTensor:$result);
  let assemblyFormat = [{
    $input (`approximate` $approximate^)? attr-dict `:` type($result)
  }];
}

def Exg_AttentionOp : Exg_ComputeOp<"attention"> {
  let summary = "Computes `softmax(query @ key^T * scale + mask) @ value`";
  let description = [{
    `query` is `[..., L, E]`, `key` is `[..., S, E]` and `value` is
    `[..., S, V]`; the leading dimensions broadcast. `scale` defaults to
    `1 / sqrt(E)`.

    A mask of floats is added to the scores; one of `i1` keeps those where it
    is true. With `causal`, query `i` sees only the keys up to `i`. A query that
    sees no key of a non-empty `key` gives NaN.

    Constraints:
    - (C1) `query`, `key` and `value` have one element type and a rank of at
      least 2.
    - (C2) They agree in `E` and `S`, and their leading dimensions broadcast.
    - (C3) The mask has their element type or `i1`, and broadcasts to the
      scores of `query` and `key`, `[..., L, S]`.

    Example:

        %y = exg.attention %q, %k, %v causal
            : (tensor<4x8x16xf32>, tensor<4x8x16xf32>, tensor<4x8x16xf32>)
            -> tensor<4x8x16xf32>
  }];
  let arguments = (ins
    Exg_FloatTensor:$query, Exg_FloatTensor:$key, Exg_FloatTensor:$value,
    Optional<Exg_Tensor>:$mask, OptionalAttr<F64Attr>:$scale, UnitAttr:$causal);
  let assemblyFormat = [{
    $query `,` $key `,` $value (`mask` $mask^)?
    oilist(`scale` $scale | `causal` $causal) attr-dict `:`
    functional-type(operands, results)
  }];
}

#endif // EXG_IR_LAYEROPS_TD
