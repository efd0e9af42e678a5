//===- SequenceOpInterface.td - Ops that expand ------------*- tablegen -*-===//

#ifndef EXG_IR_SEQUENCEOPINTERFACE_TD
#define EXG_IR_SEQUENCEOPINTERFACE_TD

include "mlir/IR/OpBase.td"

def Exg_SequenceOpInterface : OpInterface<"SequenceOpInterface"> {
  let cppNamespace = "::mlir::exg";
  let description = [{
    An op that stands for a sequence of simpler ones. `exg-expand-sequences`
    replaces it by them, and expands those in turn. An op of any dialect may
    implement the interface, also as an external model.
  }];
  let methods = [
    InterfaceMethod<[{
      Builds one or more ops at the rewriter's insertion point, just before
      this op, and returns a value for each of its results. The op's location
      is the one to give them. It must not erase the op or replace its uses.
      On failure it must have emitted a diagnostic.
    }], "::llvm::FailureOr<::llvm::SmallVector<::mlir::Value>>", "expand",
    (ins "::mlir::RewriterBase &":$rewriter)>
  ];
}

#endif // EXG_IR_SEQUENCEOPINTERFACE_TD
