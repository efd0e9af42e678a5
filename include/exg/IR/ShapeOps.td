//===- ShapeOps.td - Ops that rearrange elements -----------*- tablegen -*-===//

#ifndef EXG_IR_SHAPEOPS_TD
#define EXG_IR_SHAPEOPS_TD

include "exg/IR/ComputeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"

// An op whose result type says what it does.
class Exg_RetypeOp<string mnemonic>
    : Exg_Op<mnemonic, [Pure, AllElementTypesMatch<["input", "result"]>]> {
  let arguments = (ins AnyRankedTensor:$input, Variadic<Index>:$sizes);
  let results = (outs AnyRankedTensor:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$input), [{
      build($_builder, $_state, type, input, ::mlir::ValueRange());
    }]>
  ];
  let assemblyFormat = [{
    $input (`sizes` `(` $sizes^ `)`)? attr-dict `:` type($input) `->`
    type($result)
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Exg_ReshapeOp : Exg_RetypeOp<"reshape"> {
  let summary = "Gives the elements, in row-major order, another shape";
  let description = [{
    Constraints:
    - (C1) The input and the result have as many elements.
    - (C2) `sizes` has an extent for each `?` of the result.

    Example:

        %y = exg.reshape %x : tensor<2x3xf32> -> tensor<6xf32>
  }];
}

def Exg_BroadcastOp : Exg_RetypeOp<"broadcast"> {
  let summary = "Repeats a tensor to a larger shape, as NumPy does";
  let description = [{
    Constraints:
    - (C1) The input broadcasts to the shape of the result.
    - (C2) `sizes` has an extent for each `?` of the result.

    Example:

        %y = exg.broadcast %x : tensor<3xf32> -> tensor<2x3xf32>
  }];
}

def Exg_TransposeOp : Exg_ComputeOp<"transpose"> {
  let summary = "Reorders the dimensions";
  let description = [{
    Dimension `i` of the result is dimension `permutation[i]` of the input.

    Constraints:
    - (C1) `permutation` names each dimension of the input once.

    Example:

        %y = exg.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  }];
  let arguments = (ins AnyRankedTensor:$input, DenseI64ArrayAttr:$permutation);
  let assemblyFormat = [{
    $input $permutation attr-dict `:` type($input) `->` type($result)
  }];
  let hasFolder = 1;
}

def Exg_ConcatOp : Exg_ComputeOp<"concat"> {
  let summary = "Joins tensors along an axis";
  let description = [{
    Constraints:
    - (C1) There is an input, and `axis` is one of its dimensions.
    - (C2) The inputs agree in element type, rank and all other dimensions.

    Example:

        %y = exg.concat %a, %b axis 0
            : tensor<2x3xf32>, tensor<1x3xf32> -> tensor<3x3xf32>
  }];
  let arguments = (ins Variadic<AnyRankedTensor>:$inputs, I64Attr:$axis);
  let assemblyFormat = [{
    $inputs `axis` $axis attr-dict `:` type($inputs) `->` type($result)
  }];
  let hasFolder = 1;
}

def Exg_PadOp : Exg_ComputeOp<"pad"> {
  let summary = "Surrounds a tensor with a constant";
  let description = [{
    The constant is `value`, or else zero.

    Constraints:
    - (C1) `low` and `high` give an amount of at least 0 for each dimension.
    - (C2) `value` has the element type of the input.

    Example:

        %y = exg.pad %x low [1] high [2] value (-1.0 : f32)
            : tensor<4xf32> -> tensor<7xf32>
  }];
  let arguments = (ins AnyRankedTensor:$input, DenseI64ArrayAttr:$low,
                       DenseI64ArrayAttr:$high,
                       OptionalAttr<TypedAttrInterface>:$value);
  let assemblyFormat = [{
    $input `low` $low `high` $high (`value` ` ` `(` $value^ `)`)? attr-dict `:`
    type($input) `->` type($result)
  }];
  let hasFolder = 1;
}

def Exg_SliceOp : Exg_ComputeOp<"slice"> {
  let summary = "Takes a box of elements at a fixed place";
  let description = [{
    For a place known only at run time, use `tensor.extract_slice`.

    Constraints:
    - (C1) `offsets` and `sizes` give a number of at least 0 for each dimension.
    - (C2) The box lies inside the input.

    Example:

        %y = exg.slice %x offsets [0, 1] sizes [2, 2]
            : tensor<2x3xf32> -> tensor<2x2xf32>
  }];
  let arguments = (ins AnyRankedTensor:$input, DenseI64ArrayAttr:$offsets,
                       DenseI64ArrayAttr:$sizes);
  let assemblyFormat = [{
    $input `offsets` $offsets `sizes` $sizes attr-dict `:` type($input) `->`
    type($result)
  }];
  let hasFolder = 1;
}

#endif // EXG_IR_SHAPEOPS_TD
