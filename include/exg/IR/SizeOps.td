//===- SizeOps.td - Sizes that depend on data --------------*- tablegen -*-===//

#ifndef EXG_IR_SIZEOPS_TD
#define EXG_IR_SIZEOPS_TD

include "exg/IR/Base.td"
include "mlir/Interfaces/InferIntRangeInterface.td"

defvar Exg_HasRange =
    DeclareOpInterfaceMethods<InferIntRangeInterface, ["inferResultRanges"]>;

def Exg_CapacityOp : Exg_Op<"capacity", [Exg_HasRange, Pure]> {
  let summary = "Gives a bound on sizes that the caller chooses";
  let description = [{
    It is meant for the `at_most` of an `exg.extent`. Capacities of one name are
    one number, which `bounds` can fix. One without a name is worked out from
    the sizes that it bounds, if that is possible.

    Example:

        %most = exg.capacity "frames"
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$label);
  let results = (outs Index:$result);
  let assemblyFormat = "($label^)? attr-dict";
}

def Exg_ExtentOp : Exg_Op<"extent", [
    Exg_HasRange, MemoryEffects<[MemWrite<Exg_StatusResource>]>]> {
  let summary = "Makes a number that depends on data a size";
  let description = [{
    The result is `count`. The call is unpredictable if that is negative or
    exceeds `bound`, which must follow from sizes. Memory is planned for the
    bound. Without one, the op gets an `exg.capacity` of its own.

    If the bound is a capacity, a call that exceeds it ends as *outgrown*
    instead. `exg-check-extents` then notes the name in `capacity`. No op that
    follows this one is moved ahead of it.

    Constraints:
    - (C1) `capacity` is given only with `bound`.

    Example:

        %length = exg.extent %total at_most %most
  }];
  let arguments = (ins Index:$count, Optional<Index>:$bound,
                       OptionalAttr<StrAttr>:$capacity);
  let results = (outs Index:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$count,
                   CArg<"::mlir::Value", "nullptr">:$bound), [{
      build($_builder, $_state, count.getType(), count, bound, nullptr);
    }]>
  ];
  let assemblyFormat = [{
    $count (`at_most` $bound^)? (`capacity` $capacity^)? attr-dict
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    // These are messages as `exg.admit` has them, for the count and the bound.
    static constexpr ::llvm::StringLiteral kOutside =
        "a size of {} must be from 0 to {}";
    std::string describeOutgrown();
  }];
}

#endif // EXG_IR_SIZEOPS_TD
