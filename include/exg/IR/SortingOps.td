//===- SortingOps.td - Sort and top-k ----------------------*- tablegen -*-===//

#ifndef EXG_IR_SORTINGOPS_TD
#define EXG_IR_SORTINGOPS_TD

include "exg/IR/ComputeBase.td"

class Exg_SortingOp<string mnemonic> : Exg_ComputeOp<mnemonic> {
  let results = (outs AnyRankedTensor:$values, AnyRankedTensor:$indices);
}

def Exg_SortOp : Exg_SortingOp<"sort"> {
  let summary = "Orders the elements along an axis";
  let description = [{
    `indices`, which are `i64`, tell where on the axis each of the `values` was.
    Equal elements keep their order, also with `descending`. NaN is the largest
    number, and -0 equals 0. Sorting n elements takes O(n log n) steps.

    Constraints:
    - (C1) `axis` is a dimension of the input.

    Example:

        %values, %indices = exg.sort %x axis 1 descending
            : tensor<2x9xf32> -> tensor<2x9xf32>, tensor<2x9xi64>
  }];
  let arguments = (ins Exg_NumberTensor:$input, I64Attr:$axis,
                       UnitAttr:$descending);
  let assemblyFormat = [{
    $input `axis` $axis (`descending` $descending^)? attr-dict `:` type($input)
    `->` type($values) `,` type($indices)
  }];
}

def Exg_SortByOp : Exg_CombiningOp<"sort_by"> {
  let summary = "Orders tensors together, by a comparator";
  let description = [{
    An *item* has an element of each input. The region takes the elements of one
    item and then those of another, and yields whether the first belongs before
    the second. Items of which neither does keep their order. If the region is no
    strict weak order, the results hold items of the inputs in some order, and
    may repeat them.

    Sorting n items takes O(n log^2 n) steps. If the region only compares a
    number that it computes from each item, it takes those of `exg.sort`.

    Constraints:
    - (C1) There is an input, and all have one shape.
    - (C2) `axis` is a dimension of the inputs.
    - (C3) The region takes and yields the elements as described.

    Example:

        %k, %v = exg.sort_by (%keys, %values) axis 0
            : (tensor<9xi32>, tensor<9xf32>) -> (tensor<9xi32>, tensor<9xf32>) {
        ^bb0(%k0: i32, %v0: f32, %k1: i32, %v1: f32):
          %before = arith.cmpi ult, %k0, %k1 : i32
          exg.yield %before : i1
        }
  }];
  let arguments = (ins Variadic<AnyRankedTensor>:$inputs, I64Attr:$axis);
  let regions = (region SizedRegion<1>:$comparator);
  let assemblyFormat = [{
    ` ` `(` $inputs `)` `axis` $axis `:` functional-type($inputs, $results)
    $comparator attr-dict
  }];
}

def Exg_TopKOp : Exg_SortingOp<"top_k"> {
  let summary = "Selects the `k` largest elements along an axis";
  let description = [{
    The results are the first `k` of a descending `exg.sort` or, with `smallest`,
    of an ascending one. Of n elements, this takes O(n + k log k log(n / k))
    steps.

    Constraints:
    - (C1) `axis` is a dimension of the input.
    - (C2) `k` lies between 0 and the size of that dimension.

    Example:

        %values, %indices = exg.top_k 3 of %x axis 1
            : tensor<2x9xf32> -> tensor<2x3xf32>, tensor<2x3xi64>
  }];
  let arguments = (ins Exg_NumberTensor:$input, I64Attr:$k, I64Attr:$axis,
                       UnitAttr:$smallest);
  let assemblyFormat = [{
    $k `of` $input `axis` $axis (`smallest` $smallest^)? attr-dict `:`
    type($input) `->` type($values) `,` type($indices)
  }];
}

#endif // EXG_IR_SORTINGOPS_TD
