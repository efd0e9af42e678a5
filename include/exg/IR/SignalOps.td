//===- SignalOps.td - Running sums, spectra and resizing ---*- tablegen -*-===//

#ifndef EXG_IR_SIGNALOPS_TD
#define EXG_IR_SIGNALOPS_TD

include "exg/IR/ComputeBase.td"
include "exg/IR/Enums.td"

def Exg_CumulativeOp : Exg_ComputeOp<"cumulative"> {
  let summary = "Computes a running sum, product, minimum or maximum";
  let description = [{
    Each element is combined with all that precede it on the axis or, with
    `reverse`, that follow it. With `exclusive` it is itself left out, so the
    first result is the neutral element.

    A CPU combines the elements in order, and a GPU in runs that are the same in
    every call. `f16` and `bf16` are combined in `f32`, and a sum of more than
    4,096 floats in `f64`. `min` and `max` keep NaN.

    Constraints:
    - (C1) `axis` is a dimension of the input.
    - (C2) The kind is `sum`, `product`, `min` or `max`.

    Example:

        %y = exg.cumulative sum %x axis 1 exclusive
            : tensor<2x9xf32> -> tensor<2x9xf32>
  }];
  let arguments = (ins Exg_ReduceKind:$kind, Exg_NumberTensor:$input,
                       I64Attr:$axis, UnitAttr:$exclusive, UnitAttr:$reverse);
  let assemblyFormat = [{
    $kind $input `axis` $axis oilist(`exclusive` $exclusive | `reverse` $reverse)
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Exg_FftOp : Exg_ComputeOp<"fft"> {
  let summary = "Computes the discrete Fourier transform along an axis";
  let description = [{
    With `x = real + i * imaginary`, and `n` elements on the axis:

        y[k] = sum over j of x[j] * exp(-2 pi i * j * k / n)

    `inverse` drops the minus sign. Neither direction divides by `n`. Every
    length takes O(n log n) steps, a prime one too. `f16` and `bf16` are
    computed in `f32`.

    Constraints:
    - (C1) `axis` is a dimension of the inputs.
    - (C2) Both inputs have the same type.

    Example:

        %re, %im = exg.fft %a, %b axis 1
            : tensor<2x9xf32>, tensor<2x9xf32> -> tensor<2x9xf32>, tensor<2x9xf32>
  }];
  let arguments = (ins Exg_FloatTensor:$real, Exg_FloatTensor:$imaginary,
                       I64Attr:$axis, UnitAttr:$inverse);
  let results = (outs AnyRankedTensor:$real_result,
                      AnyRankedTensor:$imaginary_result);
  let assemblyFormat = [{
    $real `,` $imaginary `axis` $axis (`inverse` $inverse^)? attr-dict `:`
    type($real) `,` type($imaginary) `->` type($real_result) `,`
    type($imaginary_result)
  }];
}

def Exg_ResizeOp : Exg_ComputeOp<"resize"> {
  let summary = "Resamples an axis at given positions";
  let description = [{
    Element `j` of the result is the input's value at `positions[j]`, where
    element `i` of the input lies at `i`. So the positions express any scale, and
    any convention for corners and centres. An image takes one op for each axis.
    Positions that are computed are written `at(%p : tensor<?xf64>)`; one that is
    NaN counts as 0.

    `nearest` takes the closest element, and of two the later. `linear` and
    `cubic` weigh the elements within a distance of 1 and 2; `cubic` by Keys'
    kernel, whose slope at 1 is `slope`. `stretch` widens the kernel, against
    aliasing. Beyond the ends of the axis the last element repeats or, with
    `exclude_outside`, there are none. The weights are scaled to a sum of 1. An
    element without weight adds nothing, even if it is NaN.

    Constraints:
    - (C1) `axis` is a dimension of the input, which is not empty unless
      `positions` is.
    - (C2) No position is NaN, or further than 2^40 from 0.
    - (C3) Only `nearest` takes elements other than floats.
    - (C4) `stretch` is at least 1, and at most twice the size of the axis. If
      that is open, it is also at most 65,536.
    - (C5) The positions are either given or computed.

    Example:

        %y = exg.resize linear %x axis 1 at [-0.25, 0.25, 0.75, 1.25]
            : tensor<3x2xf32> -> tensor<3x4xf32>
  }];
  let arguments = (ins
    Exg_ResizeKind:$kind, Exg_Tensor:$input, I64Attr:$axis,
    OptionalAttr<DenseF64ArrayAttr>:$positions,
    Optional<TensorRankOf<[F64], [1]>>:$computed_positions,
    DefaultValuedAttr<F64Attr, "1.0">:$stretch,
    DefaultValuedAttr<F64Attr, "-0.75">:$slope, UnitAttr:$exclude_outside);
  let assemblyFormat = [{
    $kind $input `axis` $axis `at`
    (`(` $computed_positions^ `:` type($computed_positions) `)`) : ($positions)?
    attr-dict `:` type($input) `->` type($result)
  }];
}

#endif // EXG_IR_SIGNALOPS_TD
