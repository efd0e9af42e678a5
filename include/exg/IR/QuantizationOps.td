//===- QuantizationOps.td - Integers that stand for reals --*- tablegen -*-===//

#ifndef EXG_IR_QUANTIZATIONOPS_TD
#define EXG_IR_QUANTIZATIONOPS_TD

include "exg/IR/ComputeBase.td"

// An op between reals and the integers `real / scale + zero_point`.
class Exg_ScalingOp<string mnemonic, Type input, Type output>
    : Exg_Op<mnemonic, [NoMemoryEffect]> {
  let arguments = (ins
    input:$input, Exg_FloatTensor:$scale,
    Optional<RankedTensorOf<[I8, I16, I32]>>:$zero_point, UnitAttr:$is_unsigned,
    OptionalAttr<I64Attr>:$block, OptionalAttr<I64Attr>:$axis);
  let results = (outs output:$result);
  let assemblyFormat = [{
    $input `,` $scale (`zero` $zero_point^)? (`unsigned` $is_unsigned^)?
    (`block` $block^ `axis` $axis)? attr-dict `:`
    functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Exg_DequantizeOp
    : Exg_ScalingOp<"dequantize", RankedTensorOf<[I8, I16, I32]>,
                    Exg_FloatTensor> {
  let summary = "Gives the reals that integers stand for";
  let description = [{
    Computes `(input - zero_point) * scale`. The difference is exact, and the
    product is taken in at least `f32`. The integers are signed unless the op
    says `unsigned`, and the zero point defaults to 0.

    The scale and the zero point broadcast to the input, so they may be for the
    tensor or for each channel. With `block`, they have one entry for every
    `block` elements along `axis`. The last block may be shorter.

    Readers compute the result where they need it, so weights stay narrow. A
    product of two results may be summed in integers, and scaled afterward.

    Constraints:
    - (C1) The result has the shape of the input.
    - (C2) The scale has the element type of the reals, and the zero point that
      of the integers.
    - (C3) `block` and `axis` come together. `block` is at least 1, and `axis`
      is a dimension of the input.
    - (C4) The scale and the zero point broadcast to the shape of the input,
      with the number of blocks in `axis`.

    Example:

        %w = exg.dequantize %q, %scales zero %z unsigned block 32 axis 1
            : (tensor<8x64xi8>, tensor<8x2xf32>, tensor<i8>) -> tensor<8x64xf32>
  }];
}

def Exg_QuantizeOp
    : Exg_ScalingOp<"quantize", Exg_FloatTensor, RankedTensorOf<[I8, I16]>> {
  let summary = "Gives the integers that stand best for reals";
  let description = [{
    Computes `round(input / scale) + zero_point` in at least `f32`, with halves
    to the even neighbour, and saturates. NaN gives the lowest integer. The
    operands, the attributes and the constraints are those of `exg.dequantize`.

    Example:

        %q = exg.quantize %x, %scale zero %z
            : (tensor<2x3xf32>, tensor<f32>, tensor<i8>) -> tensor<2x3xi8>
  }];
}

def Exg_UnpackOp : Exg_ComputeOp<"unpack"> {
  let summary = "Gives the two 4-bit integers of each byte";
  let description = [{
    Dimension `axis` doubles. Element `2 * i` along it is the low half of byte
    `i`, and element `2 * i + 1` the high half. They lie in [-8, 7], or with
    `unsigned` in [0, 15].

    A product is fastest if `axis` is the one that it sums over.

    Constraints:
    - (C1) `axis` is a dimension of the input.

    Example:

        %q = exg.unpack %bytes axis 1 unsigned
            : tensor<8x32xi8> -> tensor<8x64xi8>
  }];
  let arguments = (ins RankedTensorOf<[I8]>:$input, I64Attr:$axis,
                       UnitAttr:$is_unsigned);
  let assemblyFormat = [{
    $input `axis` $axis (`unsigned` $is_unsigned^)? attr-dict `:` type($input)
    `->` type($result)
  }];
}

#endif // EXG_IR_QUANTIZATIONOPS_TD
