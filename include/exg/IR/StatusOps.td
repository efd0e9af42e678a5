//===- StatusOps.td - Run-time conditions ------------------*- tablegen -*-===//

#ifndef EXG_IR_STATUSOPS_TD
#define EXG_IR_STATUSOPS_TD

include "exg/IR/Base.td"

def Exg_StatusResource : Resource<"::mlir::exg::StatusResource">;

def Exg_RequireOp : Exg_Op<"require", [
    MemoryEffects<[MemWrite<Exg_StatusResource>]>]> {
  let summary = "Makes the call unpredictable unless a condition holds";
  let description = [{
    After a failure the outputs are unspecified, and the caller learns the op's
    location and message. Variables that the call has written are
    [spoiled](running.md#after-a-failed-call).

    The op does not guard memory, since pure ops may be hoisted above it. An
    index or divisor must also be clamped where it is used.

    Example:

        exg.require %positive, "the step must be positive"
  }];
  let arguments = (ins I1:$condition, StrAttr:$message);
  let assemblyFormat = "$condition `,` $message attr-dict";
  let hasCanonicalizeMethod = 1;
}

#endif // EXG_IR_STATUSOPS_TD
