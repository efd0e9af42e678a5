//===- Driver.cpp - Bufferizing a module ----------------------------------===//

#include "Transforms/Bufferize/Driver.h"

#include "Analysis/Calls.h"
#include "Transforms/Bufferize/BodyWrapper.h"
#include "Transforms/Bufferize/Checks.h"
#include "Transforms/Bufferize/Coalesce.h"
#include "Transforms/Bufferize/Floating.h"
#include "Transforms/Bufferize/Materialize.h"
#include "Transforms/Bufferize/Signatures.h"
#include "Transforms/Bufferize/Specialize.h"
#include "Transforms/Bufferize/Views.h"
#include "Transforms/DeadOps.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/SubViews.h"
#include "mlir/Dialect/Bufferization/Transforms/Bufferize.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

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
class ModuleBufferizer {
public:
  ModuleBufferizer(ModuleOp module, const BufferizePassOptions &options,
                   ModelObserver observe)
      : module(module), options(options), observe(observe), globals(module) {}

  LogicalResult run(const FunctionOrder &order);

private:
  void keepOriginals(const FunctionOrder &order);
  FailureOr<Summary> bufferize(FunctionOpInterface function,
                               const Boundary &boundary);
  FailureOr<StringAttr> findVersion(StringAttr name, TypeRange operands);

  ModuleOp module;
  const BufferizePassOptions &options;
  ModelObserver observe;
  Globals globals;
  Summaries summaries;

  struct Original {
    Operation *function;
    OwningOpRef<func::FuncOp> onTensors;
    /// By the types of their operands.
    DenseMap<Type, StringAttr> versions = DenseMap<Type, StringAttr>();
  };
  /// The functions of which a call may need another version.
  llvm::MapVector<StringAttr, Original> originals;
};
} // namespace

FailureOr<Summary> ModuleBufferizer::bufferize(FunctionOpInterface function,
                                               const Boundary &boundary) {
  // With their sizes in the prologue, open buffers can be made anywhere.
  if (isOpenGraph(function))
    hoistEntryScalars(function);
  wrapBody(function);
  auto getVersion = [&](StringAttr name, TypeRange operands) {
    return findVersion(name, operands);
  };
  FailureOr<DraftNotes> notes = draftBuffers(
      function, boundary, {options, summaries, globals, getVersion});
  if (failed(notes))
    return failure();
  notes->floating = prepareToFloat(function, *notes);

  Summary summary;
  {
    Model model(function, boundary, *notes, summaries, globals);
    if (!options.alwaysCopy)
      coalesce(model);
    summary = inferSummary(model, globals);
    if (observe)
      observe(model);
    materialize(model);
  }
  if (!boundary.keepsTensors)
    finishSignature(function, boundary, summary);
  eraseDeadOps(function);
  unwrapBody(function);
  return summary;
}

FailureOr<StringAttr> ModuleBufferizer::findVersion(StringAttr name,
                                                    TypeRange operands) {
  auto *found = originals.find(name);
  if (found == originals.end())
    return name;
  Original &original = found->second;
  Type key = TupleType::get(module.getContext(), operands);
  if (StringAttr known = original.versions.lookup(key))
    return known;

  func::FuncOp version = original.onTensors->clone();
  version.setPrivate();
  name = original.versions[key] = globals.insert(version, original.function);
  Boundary boundary =
      *Boundary::choose(version, /*isRecursive=*/false, options);
  for (auto [argument, operand] : llvm::zip_equal(boundary.arguments, operands))
    if (argument.isInput())
      argument.type =
          moveToSpace(cast<BaseMemRefType>(argument.type),
                      cast<BaseMemRefType>(operand).getMemorySpace());
  FailureOr<Summary> summary = bufferize(version, boundary);
  if (failed(summary))
    return failure();
  summaries.insert(name, std::move(*summary));
  return name;
}

void ModuleBufferizer::keepOriginals(const FunctionOrder &order) {
  DenseSet<StringAttr> called;
  module.walk([&](func::CallOp call) { called.insert(getCalleeName(call)); });
  for (FunctionOpInterface function : order.calleesFirst)
    if (called.contains(function.getNameAttr()) &&
        !order.recursive.contains(function) && needsBufferization(function))
      originals.try_emplace(
          function.getNameAttr(),
          Original{function, cast<func::FuncOp>(function->clone())});
}

LogicalResult ModuleBufferizer::run(const FunctionOrder &order) {
  keepOriginals(order);
  SmallVector<Boundary, 0> boundaries;
  for (FunctionOpInterface function : order.calleesFirst) {
    bool isRecursive = order.recursive.contains(function);
    FailureOr<Boundary> boundary =
        Boundary::choose(function, isRecursive, options);
    if (failed(boundary))
      return failure();
    boundaries.push_back(*boundary);
    if (boundary->keepsTensors)
      continue;
    if (isRecursive || !needsBufferization(function))
      summaries.insert(function.getNameAttr(),
                       declareSummary(function, *boundary));
    if (function.isExternal())
      convertDeclaration(function, *boundary);
  }
  for (auto [function, boundary] :
       llvm::zip_equal(order.calleesFirst, boundaries)) {
    if (!needsBufferization(function))
      continue;
    FailureOr<Summary> summary = bufferize(function, boundary);
    if (failed(summary))
      return failure();
    if (!order.recursive.contains(function) && !boundary.keepsTensors)
      summaries.insert(SymbolTable::getSymbolName(function),
                       std::move(*summary));
  }
  return success();
}

LogicalResult exg::bufferizeModule(ModuleOp module,
                                   const BufferizePassOptions &options,
                                   ModelObserver observe) {
  FunctionOrder order(module);
  if (failed(Calls::analyze(module)) ||
      failed(checkBufferizable(module, order, options)) ||
      failed(bufferizeGlobals(module)))
    return failure();
  replaceTokens(module);
  if (failed(ModuleBufferizer(module, options, observe).run(order)))
    return failure();
  specializeLayouts(module, FunctionOrder(module).calleesFirst);
  for (auto function : module.getOps<func::FuncOp>())
    spellOutUnlowerableViews(function);
  return success();
}
