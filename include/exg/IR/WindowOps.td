//===- WindowOps.td - Reductions over windows --------------*- tablegen -*-===//

#ifndef EXG_IR_WINDOWOPS_TD
#define EXG_IR_WINDOWOPS_TD

include "exg/IR/ComputeBase.td"

def Exg_ReduceWindowsOp : Exg_CombiningOp<"reduce_windows",
                                          [SameVariadicOperandSize]> {
  let summary = "Combines the elements of each window with a region";
  let description = [{
    Along each dimension, a window has `window` elements that lie `dilations`
    apart, and starts `strides` after the one before it. Only whole windows
    count, so pad the inputs first. Strides and dilations are 1 if left out.

    A result starts from its element of `inits`, which have rank 0. The region
    takes the results so far, then an element of each input, and yields the next
    results. It may see the elements of a window in any order.

    Constraints:
    - (C1) There is an input, and all have one shape.
    - (C2) `window`, `strides` and `dilations` have a positive number for each
      dimension.
    - (C3) Each init has rank 0, and the elements of its input.
    - (C4) The region takes and yields the elements as described.

    Example:

        %y = exg.reduce_windows (%x) from (%zero) window [3] strides [2]
            : (tensor<9xf32>), (tensor<f32>) -> tensor<4xf32> {
        ^bb0(%so_far: f32, %next: f32):
          %sum = arith.addf %so_far, %next : f32
          exg.yield %sum : f32
        }
  }];
  let arguments = (ins
    Variadic<AnyRankedTensor>:$inputs, Variadic<AnyRankedTensor>:$inits,
    DenseI64ArrayAttr:$window, Exg_IntList:$strides, Exg_IntList:$dilations);
  let regions = (region SizedRegion<1>:$combiner);
  let assemblyFormat = [{
    ` ` `(` $inputs `)` `from` ` ` `(` $inits `)` `window` $window
    oilist(`strides` $strides | `dilations` $dilations) `:`
    `(` type($inputs) `)` `,` `(` type($inits) `)` `->` type($results)
    $combiner attr-dict
  }];
}

def Exg_ScatterWindowsOp : Exg_CombiningOp<"scatter_windows"> {
  let summary = "Sends a value to one element of each window";
  let description = [{
    This is the gradient of a reduction that selects, such as a maximum. The
    windows are those of `exg.reduce_windows`, after the input is padded by `low`
    and `high`. No padding is ever selected.

    `selector` goes through a window in order. It takes the element selected so
    far and the next, and yields true to keep the first. The result has the shape
    of the input, and starts from `init`. `combiner` takes an element of it and
    the update of a window that selected this place, and yields the new element.

    Constraints:
    - (C1) `window` and `strides` have a positive number for each dimension, and
      `low` and `high` a number.
    - (C2) `updates` has an element for each window.
    - (C3) `init` has rank 0, and the elements of `updates`.
    - (C4) The regions take and yield the elements as described.

    Example:

        %dx = exg.scatter_windows %dy into %zero by %x window [2] strides [2]
            : tensor<4xf32>, tensor<f32>, tensor<8xf32> -> tensor<8xf32> {
        ^bb0(%so_far: f32, %next: f32):
          %keep = arith.cmpf oge, %so_far, %next : f32
          exg.yield %keep : i1
        } combine {
        ^bb0(%old: f32, %new: f32):
          %sum = arith.addf %old, %new : f32
          exg.yield %sum : f32
        }
  }];
  let arguments = (ins
    AnyRankedTensor:$updates, AnyRankedTensor:$init, AnyRankedTensor:$input,
    DenseI64ArrayAttr:$window, Exg_IntList:$strides, Exg_IntList:$low,
    Exg_IntList:$high);
  let results = (outs AnyRankedTensor:$result);
  let regions = (region SizedRegion<1>:$selector, SizedRegion<1>:$combiner);
  let assemblyFormat = [{
    $updates `into` $init `by` $input `window` $window
    oilist(`strides` $strides | `low` $low | `high` $high) `:` type($updates)
    `,` type($init) `,` type($input) `->` type($result) $selector
    `combine` $combiner attr-dict
  }];
}

#endif // EXG_IR_WINDOWOPS_TD
