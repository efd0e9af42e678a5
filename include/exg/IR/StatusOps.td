//===- StatusOps.td - Run-time conditions ------------------*- tablegen -*-===//

#ifndef EXG_IR_STATUSOPS_TD
#define EXG_IR_STATUSOPS_TD

include "exg/IR/Base.td"

def Exg_StatusResource : Resource<"::mlir::exg::StatusResource">;

def Exg_AdmitOp : Exg_Op<"admit", [
    MemoryEffects<[MemWrite<Exg_StatusResource>]>]> {
  let summary = "Refuses a call whose extents do not meet a condition";
  let description = [{
    The operands must follow from the extents of the entry point's inputs. They
    are tested on entry, before any work, wherever the op lies. Each `{}` in the
    message shows the next of `numbers`.

    Constraints:
    - (C1) The message has a `{}` for each of `numbers`.

    Example:

        exg.admit %is_even, "the length must be even, but is {}" (%length)
  }];
  let arguments = (ins I1:$condition, StrAttr:$message,
                       Variadic<Index>:$numbers);
  let assemblyFormat = [{
    $condition `,` $message (` ` `(` $numbers^ `)`)? attr-dict
  }];
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kPlaceholder = "{}";

    /// Returns the message with `texts` in the places of the numbers.
    std::string format(::llvm::ArrayRef<std::string> texts);
  }];
}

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
