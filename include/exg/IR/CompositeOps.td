//===- CompositeOps.td - Ops that users define -------------*- tablegen -*-===//

#ifndef EXG_IR_COMPOSITEOPS_TD
#define EXG_IR_COMPOSITEOPS_TD

include "exg/IR/Base.td"

def Exg_SequenceOp : Exg_Op<"sequence", [
    IsolatedFromAbove, RecursiveMemoryEffects, SingleBlock]> {
  let summary = "A named op whose region is its expansion";
  let description = [{
    It lets a front end keep an op of its own recognizable, for a back end that
    knows the name, while any other back end expands it. A body with nothing but
    its terminator is an empty expansion, which Expand reports.
    Canonicalization may leave such a body, and then removes the op.

    Constraints:
    - (C1) The body's arguments have the operands' types.
    - (C2) The body ends in an `exg.yield` of the result types.

    Example:

        %y = exg.sequence "square" (%x) : (tensor<4xf32>) -> tensor<4xf32> {
        ^bb0(%a: tensor<4xf32>):
          %square = arith.mulf %a, %a : tensor<4xf32>
          exg.yield %square : tensor<4xf32>
        }
  }];
  let arguments = (ins StrAttr:$label, Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    $label ` ` `(` $inputs `)` `:` functional-type($inputs, $results)
    $bodyRegion attr-dict
  }];
  let hasCanonicalizeMethod = 1;
  let hasRegionVerifier = 1;
}

#endif // EXG_IR_COMPOSITEOPS_TD
