//===- IndexingOps.td - Gather and scatter -----------------*- tablegen -*-===//

#ifndef EXG_IR_INDEXINGOPS_TD
#define EXG_IR_INDEXINGOPS_TD

include "exg/IR/ComputeBase.td"

def Exg_GatherOp : Exg_Op<"gather", [InferTypeOpAdaptor, NoMemoryEffect]> {
  let summary = "Selects slices along an axis by run-time indices";
  let description = [{
    With `b` ranging over the first `batch_dims` dimensions, `p` over the others
    before `axis`, and `q` over those after it:

        result[b, p, i, q] = source[b, p, indices[b, i], q]

    An index outside the axis is unpredictable.

    Constraints:
    - (C1) `0 <= batch_dims <= axis < rank(source)`.
    - (C2) `source` and `indices` agree in their first `batch_dims` dimensions.

    Example:

        %rows = exg.gather %table[%ids] axis 0
            : tensor<100x8xf32>, tensor<5xi32> -> tensor<5x8xf32>
  }];
  let arguments = (ins
    AnyRankedTensor:$source, Exg_IndexTensor:$indices,
    I64Attr:$axis, DefaultValuedAttr<I64Attr, "0">:$batch_dims);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $source `[` $indices `]` `axis` $axis (`batch_dims` $batch_dims^)?
    attr-dict `:` type($source) `,` type($indices) `->` type($result)
  }];
}

def Exg_ScatterOp : Exg_Op<"scatter", [
    AllTypesMatch<["dest", "result"]>, NoMemoryEffect]> {
  let summary = "Replaces slices along an axis at run-time indices";
  let description = [{
    The result is `dest`, except that, in the notation of `exg.gather`:

        result[b, p, indices[b, i], q] = updates[b, p, i, q]

    Of several updates to one position the last remains. An index outside the
    axis is unpredictable.

    Constraints:
    - (C1) `0 <= batch_dims <= axis < rank(dest)`.
    - (C2) `dest` and `indices` agree in their first `batch_dims` dimensions.
    - (C3) `updates` has the type that gathering from `dest` would give.

    Example:

        %new = exg.scatter %rows into %table[%ids] axis 0
            : tensor<5x8xf32> into tensor<100x8xf32>, tensor<5xi32>
  }];
  let arguments = (ins
    AnyRankedTensor:$updates, AnyRankedTensor:$dest, Exg_IndexTensor:$indices,
    I64Attr:$axis, DefaultValuedAttr<I64Attr, "0">:$batch_dims);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $updates `into` $dest `[` $indices `]` `axis` $axis
    (`batch_dims` $batch_dims^)? attr-dict `:` type($updates) `into`
    type($dest) `,` type($indices)
  }];
  let hasVerifier = 1;
}

#endif // EXG_IR_INDEXINGOPS_TD
