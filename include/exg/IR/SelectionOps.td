//===- SelectionOps.td - Ops that keep some elements -------*- tablegen -*-===//

#ifndef EXG_IR_SELECTIONOPS_TD
#define EXG_IR_SELECTIONOPS_TD

include "exg/IR/ComputeBase.td"

def Exg_CompressOp : Exg_ComputeOp<"compress"> {
  let summary = "Keeps the slices along an axis that a mask selects";
  let description = [{
    `indices`, which are `i64`, tell where on the axis each of the `values` was.
    Their number depends on data, and its capacity is the length of the axis.

    Constraints:
    - (C1) `axis` is a dimension of the input.
    - (C2) The mask has one element for each position on that axis.

    Example:

        %values, %indices = exg.compress %x by %mask axis 0
            : tensor<5x4xf32>, tensor<5xi1> -> tensor<?x4xf32>, tensor<?xi64>
  }];
  let arguments = (ins Exg_Tensor:$input, 1DTensorOf<[I1]>:$mask,
                       I64Attr:$axis);
  let results = (outs AnyRankedTensor:$values, AnyRankedTensor:$indices);
  let assemblyFormat = [{
    $input `by` $mask `axis` $axis attr-dict `:` type($input) `,` type($mask)
    `->` type($values) `,` type($indices)
  }];
}

def Exg_UniqueOp : Exg_ComputeOp<"unique"> {
  let summary = "Finds the distinct slices along an axis";
  let description = [{
    `values` has them in ascending order: that of `exg.sort`, by the first
    element in which two differ. All NaNs are equal. The other results are `i64`:

    | Result | Has, for each | |
    |---|---|---|
    | `first` | Distinct slice | Where it first occurs |
    | `inverse` | Slice of the input | Where it lies in `values` |
    | `counts` | Distinct slice | How often it occurs |

    For n slices of m elements, this takes O(m n log n) steps.

    Constraints:
    - (C1) `axis` is a dimension of the input.

    Example:

        %values, %first, %inverse, %counts = exg.unique %x axis 0
            : tensor<9xf32>
            -> tensor<?xf32>, tensor<?xi64>, tensor<9xi64>, tensor<?xi64>
  }];
  let arguments = (ins Exg_NumberTensor:$input, I64Attr:$axis);
  let results = (outs AnyRankedTensor:$values, AnyRankedTensor:$first,
                      AnyRankedTensor:$inverse, AnyRankedTensor:$counts);
  let assemblyFormat = [{
    $input `axis` $axis attr-dict `:` type($input) `->` type($values) `,`
    type($first) `,` type($inverse) `,` type($counts)
  }];
}

def Exg_SuppressBoxesOp : Exg_ComputeOp<"suppress_boxes"> {
  let summary = "Keeps the best of boxes that overlap";
  let description = [{
    This is greedy non-maximum suppression. A box is two opposite corners, in
    either order. The boxes are visited as a descending `exg.sort` orders their
    scores. One is dropped if its intersection with a box that was kept, divided
    by their union, exceeds `overlap`. The result has the positions of the first
    `limit` that are kept, as `i64`. Keeping k of n takes O(n log n + n k) steps.

    Constraints:
    - (C1) `boxes` has a row of four elements for each of `scores`.
    - (C2) `boxes` and `overlap` have the same element type.

    Example:

        %kept = exg.suppress_boxes %boxes, %scores overlap %half limit %k
            : tensor<9x4xf32>, tensor<9xf32>, tensor<f32> -> tensor<?xi64>
  }];
  let arguments = (ins 2DTensorOf<[F32, F64]>:$boxes,
                       1DTensorOf<[F32, F64]>:$scores,
                       0DTensorOf<[F32, F64]>:$overlap, Index:$limit);
  let assemblyFormat = [{
    $boxes `,` $scores `overlap` $overlap `limit` $limit attr-dict `:`
    type($boxes) `,` type($scores) `,` type($overlap) `->` type($result)
  }];
}

#endif // EXG_IR_SELECTIONOPS_TD
