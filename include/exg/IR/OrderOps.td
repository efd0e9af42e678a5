//===- OrderOps.td - Order that data does not imply --------*- tablegen -*-===//

#ifndef EXG_IR_ORDEROPS_TD
#define EXG_IR_ORDEROPS_TD

include "exg/IR/Base.td"

def Exg_AfterOp : Exg_Op<"after", [
    AllTypesMatch<["value", "result"]>, AlwaysSpeculatable,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Gives a value only once some others are available";
  let description = [{
    The result is `value`. Every step that produces one of `dependences`
    precedes every step that reads the result. Being an ordinary use, this
    survives expansion, inlining, outlining, fusion and scheduling.

    On buffers, the op itself comes after the earlier writes to `dependences` and
    before the later accesses to `value`, and its result need not be used. Lowering
    removes it.

    A dependence is not read, and lives no longer for being one. It may be the
    token of an `exg.write`. `tied` adds the wish that the producers run just
    before the first reader, which the scheduler grants if it costs no memory.

    Example:

        %y = exg.after %x, [%a : tensor<8xf32>] tied : tensor<4xf32>
  }];
  let arguments = (ins AnyType:$value, Variadic<AnyType>:$dependences,
                       UnitAttr:$tied);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $value `,` `[` ($dependences^ `:` type($dependences))? `]` (`tied` $tied^)?
    attr-dict `:` type($result)
  }];
  let hasFolder = 1;
}

#endif // EXG_IR_ORDEROPS_TD
