//===- StatusOps.td - Run-time conditions ------------------*- tablegen -*-===//

#ifndef EXG_IR_STATUSOPS_TD
#define EXG_IR_STATUSOPS_TD

include "exg/IR/Base.td"

def Exg_AdmitOp : Exg_Op<"admit", [
    MemoryEffects<[MemWrite<Exg_StatusResource>]>]> {
  let summary = "Refuses a call whose extents do not meet a condition";
  let description = [{
    If the operands follow from the extents of the entry point's inputs, they are
    tested on entry, before any work. In an arm of a branch, that takes the
    branch's condition to follow from those too, and counts only if the arm runs.
    Any other is tested during the call, which a failure makes unpredictable. No
    op that follows it is then moved ahead of it.

    Each `{}` in the message shows the next of `numbers`.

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

    /// Returns `message` with `texts` in the places of the numbers.
    static std::string format(::llvm::StringRef message,
                              ::llvm::ArrayRef<std::string> texts);
    /// Returns a user's text in a form that has no such place.
    static std::string escape(std::string text);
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
