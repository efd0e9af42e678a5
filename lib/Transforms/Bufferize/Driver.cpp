//===- Driver.cpp - Bufferizing a module ----------------------------------===//

#include "Transforms/Bufferize/Driver.h"

#include "Analysis/Calls.h"
#include "Transforms/Bufferize/Checks.h"
#include "Transforms/Bufferize/Coalesce.h"
#include "Transforms/Bufferize/Materialize.h"
#include "Transforms/Bufferize/Signatures.h"
#include "Transforms/Bufferize/Specialize.h"
#include "Transforms/DeadOps.h"
#include "Transforms/ExtentBuilders.h"
#include "mlir/Dialect/Bufferization/Transforms/Bufferize.h"

using namespace mlir;
using namespace mlir::exg;

/// A token, which may pass through calls and loops, becomes an i1.
static void replaceTokens(ModuleOp module) {
  if (!module
           .walk([](WriteOp write) {
             return WalkResult(failure(write.getToken() != nullptr));
           })
           .wasInterrupted())
    return;
  AttrTypeReplacer replacer;
  replacer.addReplacement([](TokenType type) -> std::optional<Type> {
    return IntegerType::get(type.getContext(), 1);
  });
  for (FunctionOpInterface function : module.getOps<FunctionOpInterface>())
    replacer.recursivelyReplaceElementsIn(function, /*replaceAttrs=*/true,
                                          /*replaceLocs=*/false,
                                          /*replaceTypes=*/true);
}

/// Variables, and the globals of other dialects, rewrite themselves.
static LogicalResult bufferizeGlobals(ModuleOp module) {
  bufferization::BufferizationOptions options;
  bufferization::BufferizationState state;
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (op.getNumRegions() == 0 &&
        isa<bufferization::BufferizableOpInterface>(op) &&
        failed(bufferization::bufferizeOp(&op, options, state)))
      return failure();
  // Upstream's keep an initial value that a buffer cannot have.
  return success(llvm::all_of(
      module.getOps<memref::GlobalOp>(),
      [](memref::GlobalOp global) { return succeeded(global.verify()); }));
}

namespace {
struct ModuleBufferizer {
  LogicalResult run(FunctionOpInterface function, bool isRecursive);

  Globals globals;
  bool alwaysCopy;
  ModelObserver observe;
  Summaries summaries = {};
};
} // namespace

LogicalResult ModuleBufferizer::run(FunctionOpInterface function,
                                    bool isRecursive) {
  // With their sizes in the prologue, open buffers can be made anywhere.
  bool isOpen = isOpenGraph(function);
  if (isOpen)
    hoistEntryScalars(function);
  FailureOr<DraftNotes> notes = draftBuffers(function, summaries, globals);
  if (failed(notes))
    return failure();
  if (isOpen)
    hoistEntryScalars(function);

  bool isFixed = isRecursive || !function.isPrivate();
  Summary summary;
  {
    Model model(function, *notes, summaries, globals, isFixed);
    if (!alwaysCopy)
      coalesce(model);
    summary = inferSummary(model, *notes, globals);
    if (observe)
      observe(model, *notes);
    materialize(model);
  }
  finishSignature(function, *notes, isFixed, summary);
  eraseDeadOps(function);
  if (!isRecursive)
    summaries.insert(function.getNameAttr(), std::move(summary));
  return success();
}

LogicalResult exg::bufferizeModule(ModuleOp module, bool alwaysCopy,
                                   ModelObserver observe) {
  FunctionOrder order(module);
  if (failed(Calls::analyze(module)) || failed(checkBufferizable(order)) ||
      failed(bufferizeGlobals(module)))
    return failure();
  replaceTokens(module);

  ModuleBufferizer bufferizer = {Globals(module), alwaysCopy, observe};
  for (FunctionOpInterface function : order.calleesFirst)
    if (order.recursive.contains(function) || !needsBufferization(function))
      bufferizer.summaries.insert(function.getNameAttr(),
                                  declareSummary(function));
  for (FunctionOpInterface function : order.calleesFirst)
    if (needsBufferization(function) &&
        failed(bufferizer.run(function, order.recursive.contains(function))))
      return failure();
  specializeLayouts(module, order.calleesFirst);
  return success();
}
