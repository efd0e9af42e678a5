//===- CollectiveOps.td - What GPU threads do together -----*- tablegen -*-===//
//
// A generic computes each element on its own. These ops are the steps of sorts,
// running sums and scatters that it cannot express. Only Expand for a GPU builds
// them, and each ends a kernel of its own, into which its operands are fused.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_IR_COLLECTIVEOPS_TD
#define EXG_IR_COLLECTIVEOPS_TD

include "exg/IR/ComputeBase.td"

// Each result has the type of the operand in its position.
class Exg_CollectiveOp<string mnemonic, list<Trait> traits = []>
    : Exg_Op<mnemonic, !listconcat([Pure], traits)> {
  let hasVerifier = 1;
}

def Exg_ScanRunsOp : Exg_CollectiveOp<"scan_runs", [
    AllTypesMatch<["input", "result"]>, SingleBlock]> {
  let summary = "Combines each element with those before it in its run, on a GPU";
  let description = [{
    The middle dimension of the input is cut into runs of `length` elements. The
    region combines an earlier value with a later one, and must be associative.
    With `keys`, which must be sorted along that dimension, only elements of the
    same key are combined.

    The order of the steps is fixed, and such that sums of terms that are not
    negative never fall.

    Constraints:
    - (C1) The input has rank 3, and `keys` has its shape.
    - (C2) The region takes two elements of the input, and yields one.

    Example:

        %sums = exg.scan_runs %x length %c256 : tensor<1x999x1xf32> {
        ^bb0(%earlier: f32, %later: f32):
          %sum = arith.addf %earlier, %later : f32
          exg.yield %sum : f32
        }
  }];
  let arguments = (ins AnyRankedTensor:$input, Optional<Exg_IndexTensor>:$keys,
                       Index:$length);
  let results = (outs AnyRankedTensor:$result);
  let regions = (region SizedRegion<1>:$combiner);
  let assemblyFormat = [{
    $input (`keys` `(` $keys^ `:` type($keys) `)`)? `length` $length `:`
    type($input) $combiner attr-dict
  }];
  let hasRegionVerifier = 1;
}

def Exg_SortRunsOp : Exg_CollectiveOp<"sort_runs", [AttrSizedOperandSegments]> {
  let summary = "Sorts short runs, or merges pairs of long ones, on a GPU";
  let description = [{
    Sorts each run of 2,048 elements in the rows of the first input, in the order
    of `exg.sort`. A second input moves along with it.

    With `merging`, the runs of that length must already be sorted, and those of
    twice the length then are. It must be 2,048 times a power of two.

    Constraints:
    - (C1) There are one or two inputs, which are matrices of one shape.
    - (C2) The first holds numbers that `exg.sort` takes.
    - (C3) The results have the inputs' types.

    Example:

        %runs = exg.sort_runs %x descending : tensor<2x9000xf32>
            -> tensor<2x9000xf32>
        %longer = exg.sort_runs %runs merging %c2048 descending
            : tensor<2x9000xf32> -> tensor<2x9000xf32>
  }];
  let arguments = (ins Variadic<AnyRankedTensor>:$inputs,
                       Optional<Index>:$merging, UnitAttr:$descending);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    $inputs (`merging` $merging^)? (`descending` $descending^)? attr-dict `:`
    type($inputs) `->` type($results)
  }];
  let extraClassDeclaration = [{
    static constexpr int64_t kRunLength = 2048;
  }];
}

def Exg_PutOp : Exg_CollectiveOp<"put", [AllTypesMatch<["dest", "result"]>]> {
  let summary = "Replaces elements at distinct places, on a GPU";
  let description = [{
    The result is `dest`, with each of `values` at the place that the same
    element of each of `indices` gives. A value whose place lies outside is left
    out. No two others may have the same place.

    Constraints:
    - (C1) There is a tensor of indices for each dimension of `dest`.
    - (C2) They have the shape of `values`, which has the elements of `dest`.

    Example:

        %new = exg.put %values into %table[%places] : tensor<5xf32>
            into tensor<100xf32>[tensor<5xindex>]
  }];
  let arguments = (ins AnyRankedTensor:$dest, AnyRankedTensor:$values,
                       Variadic<RankedTensorOf<[Index]>>:$indices);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $values `into` $dest `[` $indices `]` attr-dict `:` type($values) `into`
    type($dest) `[` type($indices) `]`
  }];
}

#endif // EXG_IR_COLLECTIVEOPS_TD
