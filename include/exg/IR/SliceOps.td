//===- SliceOps.td - Slices at run-time places -------------*- tablegen -*-===//

#ifndef EXG_IR_SLICEOPS_TD
#define EXG_IR_SLICEOPS_TD

include "exg/IR/ComputeBase.td"

def Exg_GatherSlicesOp : Exg_ComputeOp<"gather_slices"> {
  let summary = "Takes a box of elements from each of many places";
  let description = [{
    The last dimension of `starts` holds where a box starts along `axes`; it
    starts at 0 along the others. A start is clamped, so that the box lies inside
    the source. The other dimensions of `starts` list the boxes.

    The first of those pair with `batch_axes`: a box lies at its own position
    along these. `sizes` gives its size along each other dimension of the source.
    The result has the dimensions that list the boxes, and then `sizes`.

    Constraints:
    - (C1) `axes` and `batch_axes` together name no dimension of the source twice.
    - (C2) `starts` begins with the sizes of `batch_axes`, and ends with the
      number of `axes`.
    - (C3) `sizes` has a size for each other dimension, which fits into it.

    Example:

        %patches = exg.gather_slices %image[%corners] axes [0, 1] sizes [3, 3]
            : tensor<9x9xf32>, tensor<5x2xi32> -> tensor<5x3x3xf32>
  }];
  let arguments = (ins
    AnyRankedTensor:$source, Exg_IndexTensor:$starts, Variadic<Index>:$sizes,
    DenseI64ArrayAttr:$axes, Exg_IntList:$batch_axes,
    DenseI64ArrayAttr:$static_sizes);
  let assemblyFormat = [{
    $source `[` $starts `]` `axes` $axes (`batch_axes` $batch_axes^)?
    `sizes` custom<DynamicIndexList>($sizes, $static_sizes) attr-dict `:`
    type($source) `,` type($starts) `->` type($result)
  }];
}

def Exg_ScatterSlicesOp : Exg_CombiningOp<"scatter_slices",
                                          [SameVariadicOperandSize]> {
  let summary = "Combines a box of elements into each of many places";
  let description = [{
    The results are `dests`, with each box of `updates` combined into the place
    from which `exg.gather_slices` would take it. The boxes take their turns in
    order. The region takes an element of each destination, then one of each
    update, and yields the new elements.

    Starts are not clamped. A box that reaches outside is left out or, with
    `partial`, only those of its elements that lie outside are.

    Constraints:
    - (C1) There is a destination, and all have one shape. So have the updates.
    - (C2) Each update has a type that gathering from its destination could give.
    - (C3) The region takes and yields the elements as described.

    Example:

        %counts = exg.scatter_slices (%ones) into (%zeros)[%bins] axes [0]
            : (tensor<5x1xf32>) into (tensor<9xf32>), tensor<5x1xi32>
            -> tensor<9xf32> {
        ^bb0(%old: f32, %new: f32):
          %sum = arith.addf %old, %new : f32
          exg.yield %sum : f32
        }
  }];
  let arguments = (ins
    Variadic<AnyRankedTensor>:$updates, Variadic<AnyRankedTensor>:$dests,
    Exg_IndexTensor:$starts, DenseI64ArrayAttr:$axes, Exg_IntList:$batch_axes,
    UnitAttr:$partial);
  let regions = (region SizedRegion<1>:$combiner);
  let assemblyFormat = [{
    ` ` `(` $updates `)` `into` ` ` `(` $dests `)` `[` $starts `]` `axes` $axes
    oilist(`batch_axes` $batch_axes | `partial` $partial) `:`
    `(` type($updates) `)` `into` ` ` `(` type($dests) `)` `,` type($starts)
    `->` type($results) $combiner attr-dict
  }];
}

#endif // EXG_IR_SLICEOPS_TD
