//===- ArithmeticOps.td - Elementwise ops and reductions ---*- tablegen -*-===//

#ifndef EXG_IR_ARITHMETICOPS_TD
#define EXG_IR_ARITHMETICOPS_TD

include "exg/IR/ComputeBase.td"
include "exg/IR/Enums.td"

def Exg_ElementwiseOp : Exg_ComputeOp<"elementwise"> {
  let summary = "Applies a function to each element, with NumPy broadcasting";
  let description = [{
    | Kinds | Operands | Elements |
    |---|---|---|
    | `add sub mul div rem min max` | 2 | numbers |
    | `neg abs relu` | 1 | numbers |
    | `pow` | 2 | floats |
    | `exp log sqrt rsqrt reciprocal tanh erf sigmoid` | 1 | floats |
    | `sin cos floor ceil round` | 1 | floats |
    | `and or xor` | 2 | integers or `i1` |
    | `not` | 1 | integers or `i1` |
    | `eq ne` | 2 | any; the result is `i1` |
    | `lt le gt ge` | 2 | numbers; the result is `i1` |
    | `select` | 3 | `i1`, then two of any |

    Integers are signed and wrap. Their `div` rounds toward zero, and a `div`
    or `rem` by zero, or a `div` that overflows, is unpredictable. `rem` has
    the sign of the dividend. `min`, `max` and `relu` keep NaN, and `round`
    takes halves to the even neighbour.

    Constraints:
    - (C1) The number of operands is that of the kind.
    - (C2) The operands have one element type, except the first of `select`,
      which is `i1`.
    - (C3) The kind is defined on that element type.
    - (C4) The shapes broadcast.

    Example:

        %y = exg.elementwise add %x, %bias
            : tensor<2x3xf32>, tensor<3xf32> -> tensor<2x3xf32>
  }];
  let arguments = (ins Exg_ElementwiseKind:$kind, Variadic<Exg_Tensor>:$inputs);
  let assemblyFormat = [{
    $kind $inputs attr-dict `:` type($inputs) `->` type($result)
  }];
  let hasCanonicalizeMethod = 1;
  let hasFolder = 1;
}

def Exg_CastOp : Exg_Op<"cast", [Pure]> {
  let summary = "Converts each element to another type";
  let description = [{
    To a float, the value is rounded to the nearest. From a float to an integer
    it is rounded toward zero and saturates, and NaN gives 0. Between integers
    it wraps. Anything but zero is true, and true is 1.

    Constraints:
    - (C1) The result has the shape of the input.

    Example:

        %y = exg.cast %x : tensor<4xi32> -> tensor<4xf32>
  }];
  let arguments = (ins Exg_Tensor:$input);
  let results = (outs Exg_Tensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Exg_RandomBitsOp : Exg_ComputeOp<"random_bits"> {
  let summary = "Gives 64 random bits for each counter";
  let description = [{
    The bits are Threefry-2x32 with 20 rounds (Salmon et al., SC 2011) of the
    counter under `key`. Word 0 is the low half of each. They depend on nothing
    else, so they are the same on every target and for any number of threads. A
    generator keeps the key and its next counter in a variable.

    Example:

        %bits = exg.random_bits %key, %counters
            : tensor<i64>, tensor<4xi64> -> tensor<4xi64>
  }];
  let arguments = (ins 0DTensorOf<[I64]>:$key, RankedTensorOf<[I64]>:$counters);
  let assemblyFormat = [{
    $key `,` $counters attr-dict `:` type($key) `,` type($counters) `->`
    type($result)
  }];
}

def Exg_ReduceOp : Exg_ComputeOp<"reduce"> {
  let summary = "Combines the elements along some axes";
  let description = [{
    `sum`, `product`, `min`, `max` and `sum_squares` take numbers, `mean` takes
    floats, and `all` and `any` take `i1`. The axes are removed from the shape
    or, with `keep_dims`, left with size one.

    The order of combination is unspecified. `f16` and `bf16` are combined in
    `f32`. `min` and `max` keep NaN. Over no elements the result is the neutral
    one, such as -inf for `max`, and NaN for `mean`.

    Constraints:
    - (C1) The axes are distinct dimensions of the input.
    - (C2) The kind is defined on the element type.

    Example:

        %total = exg.reduce sum %x axes [1] keep_dims
            : tensor<2x3xf32> -> tensor<2x1xf32>
  }];
  let arguments = (ins Exg_ReduceKind:$kind, Exg_Tensor:$input,
                       DenseI64ArrayAttr:$axes, UnitAttr:$keep_dims);
  let assemblyFormat = [{
    $kind $input `axes` $axes (`keep_dims` $keep_dims^)? attr-dict `:`
    type($input) `->` type($result)
  }];
  let hasFolder = 1;
}

#endif // EXG_IR_ARITHMETICOPS_TD
