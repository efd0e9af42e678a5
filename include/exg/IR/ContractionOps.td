//===- ContractionOps.td - Products and windows ------------*- tablegen -*-===//

#ifndef EXG_IR_CONTRACTIONOPS_TD
#define EXG_IR_CONTRACTIONOPS_TD

include "exg/IR/ComputeBase.td"
include "exg/IR/Enums.td"

// A compute op whose result may be stated wider than its operands.
class Exg_ProductOp<string mnemonic>
    : Exg_Op<mnemonic, [InferTypeOpAdaptorWithIsCompatible, NoMemoryEffect]> {
  let results = (outs Exg_NumberTensor:$result);
}

def Exg_MatmulOp : Exg_ProductOp<"matmul"> {
  let summary = "Multiplies matrices, as `numpy.matmul` does";
  let description = [{
    The last two dimensions are the matrices, and the others broadcast. An
    operand of rank 1 is a row on the left and a column on the right, and that
    dimension is left out of the result. `f16` and `bf16` are summed in `f32`.

    The operands are converted to the element type of the result as they are
    read. So two of `i8` may give exact sums in `i32`, and weights of `f16` may
    meet data of `f32`.

    Constraints:
    - (C1) The element type of one operand holds all values of the other, and
      that of the result holds both. The operands have a rank of at least 1.
    - (C2) The columns on the left are as many as the rows on the right.
    - (C3) The other dimensions broadcast.

    Example:

        %y = exg.matmul %x, %w
            : tensor<5x2x3xf32>, tensor<3x4xf32> -> tensor<5x2x4xf32>
  }];
  let arguments = (ins Exg_NumberTensor:$lhs, Exg_NumberTensor:$rhs);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)
  }];
}

// How a window moves over the spatial dimensions of an input.
defvar Exg_WindowArguments = (ins
  Exg_IntList:$strides, Exg_IntList:$dilations, Exg_IntList:$low,
  Exg_IntList:$high, UnitAttr:$channels_first);
defvar Exg_WindowFormat = [{
  `strides` $strides | `dilations` $dilations | `low` $low | `high` $high |
  `channels_first` $channels_first
}];

def Exg_ConvOp : Exg_ProductOp<"conv"> {
  let summary = "Correlates an input with filters, in any number of dimensions";
  let description = [{
    The input is `[batch, spatial..., channels]`, and the filter is
    `[filters, window..., channels / groups]`. With `channels_first`, the
    channels follow the first dimension instead, in the result too.

    `low` and `high` pad the input with zeros and default to 0; `strides` and
    `dilations` default to 1. A window that would overhang is left out. The
    channels and the filters are split into `groups` equal parts that do not
    mix. The element types may differ, and are summed, as in `exg.matmul`.

    Constraints:
    - (C1) The element type of one operand holds all values of the others, and
      that of the result holds them too. The input and the filter have one
      rank, of at least 3.
    - (C2) Each list that is given has an entry for each spatial dimension:
      at least 1 for a stride or dilation, at least 0 for padding.
    - (C3) The window is not empty, and fits the padded input.
    - (C4) `groups` divides the filters, and the input has `groups` times the
      channels of the filter.
    - (C5) The bias has one element for each filter.

    Example:

        %y = exg.conv %x, %w bias %b strides [2, 2] low [1, 1] high [1, 1]
            : (tensor<1x8x8x3xf32>, tensor<16x3x3x3xf32>, tensor<16xf32>)
            -> tensor<1x4x4x16xf32>
  }];
  let arguments = !con(
    (ins Exg_NumberTensor:$input, Exg_NumberTensor:$filter,
         Optional<Exg_NumberTensor>:$bias),
    Exg_WindowArguments, (ins DefaultValuedAttr<I64Attr, "1">:$groups));
  let assemblyFormat = !strconcat(
    "$input `,` $filter (`bias` $bias^)? oilist(", Exg_WindowFormat,
    "| `groups` $groups) attr-dict `:` functional-type(operands, results)");
}

def Exg_PoolOp : Exg_ComputeOp<"pool"> {
  let summary = "Takes the maximum or the average of each window";
  let description = [{
    The layout and the lists are those of `exg.conv`. Padding never wins a
    maximum, and counts toward an average, as zeros, only with `count_padding`.
    `max` keeps NaN.

    Constraints:
    - (C1) The input has a rank of at least 3, and floats for `average`.
    - (C2) `window`, and each other list that is given, has an entry for each
      spatial dimension, as for `exg.conv`.
    - (C3) The window is not empty, and fits the padded input.

    Example:

        %y = exg.pool max %x window [2, 2] strides [2, 2]
            : tensor<1x8x8x3xf32> -> tensor<1x4x4x3xf32>
  }];
  let arguments = !con(
    (ins Exg_PoolKind:$kind, Exg_NumberTensor:$input,
         DenseI64ArrayAttr:$window),
    Exg_WindowArguments, (ins UnitAttr:$count_padding));
  let assemblyFormat = !strconcat(
    "$kind $input `window` $window oilist(", Exg_WindowFormat,
    "| `count_padding` $count_padding) attr-dict `:` type($input) `->` ",
    "type($result)");
}

#endif // EXG_IR_CONTRACTIONOPS_TD
