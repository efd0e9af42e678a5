//===- GraphLowering.h - Graphs as functions with the ABI -------*- C++ -*-===//
//
// Every graph becomes `status f(context, arena, variables, constants, ...)`.
// The scalar results of a subgraph are stored through trailing pointers.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_LOWERING_GRAPHLOWERING_H
#define EXG_CODEGEN_LOWERING_GRAPHLOWERING_H

#include "Analysis/Extent.h"
#include "CodeGen/Lowering/Pointers.h"
#include "CodeGen/Lowering/StepCounts.h"
#include "CodeGen/Lowering/StoredGlobals.h"
#include "exg-c/ABI.h"
#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Lowers structure, status and storage. A target adds its kernels.
class GraphLowering {
public:
  GraphLowering(ModuleOp module, const StoredGlobals &globals)
      : module(module), converter(module.getContext()),
        builder(module.getLoc(), converter), globals(globals) {}
  virtual ~GraphLowering() = default;

  /// Replaces `graph` by a function. Its callees, and its sizes graph, must
  /// have been lowered.
  LLVM::LLVMFuncOp lowerGraph(GraphOp graph);

protected:
  /// Lowers `op`, at which `builder` stands, if that is the target's business.
  virtual bool lowerTargetOp(Operation *op) = 0;
  /// Adds the target's checks of the caller to the start of an entry point.
  virtual void enterEntry() {}
  /// Whether the code can reach the context's callback.
  virtual bool canPoll() const { return true; }
  /// An entry point reads and restores seals through these.
  virtual Value loadSeal(Value address);
  virtual void storeSeal(Value seal, Value address);
  /// Records `message`, and returns the status to leave with.
  virtual Value buildFailure(ExgStatus status, const Twine &message);

  /// Continues only if `condition` holds, and else returns what `status`
  /// builds.
  void returnUnless(Value condition, function_ref<Value()> status);
  void returnUnlessValid(Value status);
  /// Returns stack space for `count` words, which all users share.
  Value reserveWords(unsigned count);

  ModuleOp module;
  LLVMTypeConverter converter;
  PointerBuilder builder;
  LLVM::LLVMFuncOp function;

private:
  /// Returns the shape of each input and output.
  SmallVector<Extents> checkCaller(GraphOp graph);
  LLVM::LLVMFuncOp getSizesFunction(GraphOp entry) const;
  void checkSeals();
  Value buildVariablesSealAddress();
  Value defineMessage(const Twine &message);
  void setFailure(Value message);
  void lowerOp(Operation *op);
  void lower(CallOp op);
  void lower(ReturnOp op);
  void lower(RequireOp op);
  void lower(AdmitOp op);
  void lower(ExtentOp op);
  /// Records `message`, as `exg.admit` has it, and returns `status`.
  Value refuse(ExgStatus status, StringRef message, ValueRange numbers);
  void replaceByAddress(Operation *op, Value base, int64_t offset);

  const StoredGlobals &globals;
  DenseMap<StringAttr, LLVM::LLVMFuncOp> functions;
  /// What a call of each lowered graph pays.
  CalleeSteps unpaidSteps;
  bool restoresSeal = false;
  /// Whether the function is an entry point, and not its sizes graph.
  bool isEntry = false;
  LLVM::AllocaOp words;
  unsigned numMessages = 0;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_GRAPHLOWERING_H
