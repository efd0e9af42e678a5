//===- ChangingShapes.cpp - Which carries and results change their sizes --===//
//
// Later phases take a branch or loop to keep the shapes that it passes on. A
// channel for which that cannot be proved gets a store instead (Stores.cpp).
//
// The proof needs the shapes of all ops, which are known only after Expand, and
// Expand already relies on it. So it is an induction, on a copy of the module:
// assume that no channel changes, expand, and compare the sizes that *probes*
// have kept track of. Those that differ get stores, and the rest is tried
// again.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "Conversion/Import/Steps.h"
#include "Transforms/ExtentBuilders.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::exg;

/// Starts the message of an `exg.admit` that is a probe. Its number follows.
static constexpr StringLiteral kProbe = "exg.probe ";

static SmallVector<ChannelDim> findSuspects(ModuleOp module) {
  SmallVector<ChannelDim> suspects;
  module.walk([&](Operation *op) {
    auto graph = op->getParentOfType<GraphOp>();
    if (!isa<ForOp, IfOp, WhileOp>(op) || !graph ||
        graph->hasAttr(ExgDialect::kSizesAttrName))
      return;
    for (OpResult result : op->getResults())
      if (auto type = dyn_cast<RankedTensorType>(result.getType()))
        for (unsigned dim : llvm::seq(type.getRank()))
          if (type.isDynamicDim(dim))
            suspects.push_back({op, result.getResultNumber(), dim});
  });
  return suspects;
}

/// Ends each region with the size that it passes on, and the one that it got.
static void addProbes(const ChannelDim &suspect, size_t number) {
  Channel channel = getChannels(suspect.op)[suspect.result];
  ArrayRef<OpOperand *> sources =
      ArrayRef(channel.sources).take_back(suspect.op->getNumRegions());
  for (auto [region, source] : llvm::enumerate(sources)) {
    ImplicitLocOpBuilder builder(suspect.op->getLoc(), source->getOwner());
    auto measure = [&](Value tensor) -> Value {
      return tensor::DimOp::create(builder, tensor, suspect.dim);
    };
    Value given = measure(source->get());
    Value taken =
        isBranch(suspect.op) ? given : measure(channel.targets[region]);
    AdmitOp::create(builder, arith::ConstantIntOp::create(builder, 0, 1),
                    (kProbe + Twine(number) + " {} {}").str(),
                    ValueRange{given, taken});
  }
}

/// Returns the numbers of the suspects whose probes show a change.
static llvm::BitVector readProbes(ModuleOp expanded,
                                  ArrayRef<bool> isOfBranch) {
  for (GraphOp graph : expanded.getOps<GraphOp>())
    if (!graph.isExternal())
      hoistEntryScalars(graph);
  llvm::BitVector changes(isOfBranch.size());
  DenseMap<std::pair<Operation *, size_t>, Extent> firstArms;
  expanded.walk([&](AdmitOp probe) {
    StringRef message = probe.getMessage();
    size_t number = 0;
    if (!message.consume_front(kProbe) || message.consumeInteger(10, number) ||
        number >= isOfBranch.size() || probe.getNumbers().size() != 2)
      return;
    Extent given = findExtent(probe.getNumbers()[0]),
           other = findExtent(probe.getNumbers()[1]);
    if (isOfBranch[number])
      other = firstArms.try_emplace({probe->getParentOp(), number}, given)
                  .first->second;
    if (given != other)
      changes.set(number);
  });
  return changes;
}

static void storeEach(ArrayRef<ChannelDim> suspects,
                      const llvm::BitVector &changes) {
  llvm::MapVector<Operation *, SmallVector<ChannelDim>> byOp;
  for (unsigned number : changes.set_bits())
    byOp[suspects[number].op].push_back(suspects[number]);
  for (auto &[op, dims] : byOp)
    giveStores(dims);
}

/// Returns the suspects that change if, of the others, only `known` do.
static llvm::BitVector
findChanges(ModuleOp module, const llvm::BitVector &known,
            function_ref<LogicalResult(ModuleOp)> finishImport) {
  OwningOpRef<ModuleOp> copy = module.clone();
  SmallVector<ChannelDim> suspects = findSuspects(*copy);
  auto isOfBranch = llvm::map_to_vector(
      suspects, [](const ChannelDim &suspect) { return isBranch(suspect.op); });
  for (auto [number, suspect] : llvm::enumerate(suspects))
    if (!known.test(number))
      addProbes(suspect, number);
  storeEach(suspects, known);

  // An error is reported when the module itself comes to it. If it is due to
  // the assumption, the probes that are left unexpanded will show a change.
  ScopedDiagnosticHandler ignore(module.getContext(), [](Diagnostic &) {});
  PassManager expansion(module.getContext());
  expansion.enableVerifier(false);
  expansion.addPass(createExpandSequencesPass());
  if (succeeded(finishImport(*copy)) && succeeded(verify(*copy)))
    (void)expansion.run(*copy);
  return readProbes(*copy, isOfBranch);
}

void exg::storeChangingShapes(
    ModuleOp module, function_ref<LogicalResult(ModuleOp)> finishImport) {
  // One change may reveal the next. Past this, all that are left get stores.
  constexpr unsigned kMaxRounds = 8;
  SmallVector<ChannelDim> suspects = findSuspects(module);
  llvm::BitVector changes(suspects.size());
  for (unsigned round = 1; !changes.all(); ++round) {
    llvm::BitVector found = findChanges(module, changes, finishImport);
    if (found.none())
      break;
    changes |= found;
    if (round == kMaxRounds)
      changes.set();
  }
  storeEach(suspects, changes);
}
