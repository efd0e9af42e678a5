//===- BatchInLanes.cpp - Many small systems, a vector at a time ----------===//
//
// A system of a few numbers cannot fill a vector, but the same number of many
// systems can. For a loop with a batch (Batch.h), this pass makes the batch the
// last dimension, and takes only a vector's worth of systems through all trips,
// so that their state fits the registers:
//
//   for %t carry (tensor<999x3xf32>)   =>   for %first = 0 to 999 step 16
//                                             for %t carry (tensor<3x16xf32>)
//
// The whole batch stays together if each group would repeat too much shared
// work, or if many threads can share its kernels.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "IR/Carries.h"
#include "IR/Inference.h"
#include "IR/Sizes.h"
#include "Transforms/Registers/BatchLoop.h"
#include "Transforms/Registers/Choice.h"
#include "Transforms/SliceOrReshape.h"
#include "exg/IR/Ops.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::exg {
#define GEN_PASS_DEF_BATCHINLANESPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static constexpr int64_t kMinSystems = 8;

namespace {
/// What the generics in the loops of a batch do in one trip.
struct Work {
  /// Returns nothing unless the systems are small.
  static std::optional<Work> measure(const Batch &batch, Operation *member,
                                     const RegisterLimits &limits);

  /// For one system, and for all together.
  double ownSteps = 0, sharedSteps = 0;
  int64_t mostElements = 1, widestBytes = 1;
  /// Whether the last dimensions are long enough for vectors as they are.
  bool fillsLanes = true;
};
} // namespace

std::optional<Work> Work::measure(const Batch &batch, Operation *member,
                                  const RegisterLimits &limits) {
  // A dimension so long fills vectors on its own.
  constexpr int64_t kLongDim = 16;
  if (llvm::any_of(member->getResultTypes(), [](Type type) {
        return isOpen(type) || isa<TokenType>(type);
      }))
    return std::nullopt;
  Work work;
  WalkResult walk = member->walk([&](linalg::GenericOp op) {
    double points = 1;
    for (int64_t extent : op.getStaticLoopRanges())
      points *= ShapedType::isDynamic(extent) ? INFINITY
                                              : static_cast<double>(extent);
    if (!batch.loops.contains(op)) {
      work.sharedSteps += points;
      return WalkResult::advance();
    }
    Value result = op.getResult(0);
    Shape own(shapeOf(result));
    unsigned dim = batch.dims.lookup(result);
    work.fillsLanes &=
        own.back() >= kMinSystems ||
        ShapedType::getNumElements(ArrayRef(own).drop_front(dim + 1)) == 1;
    own.erase(own.begin() + dim);
    work.ownSteps += points / batch.size;
    work.mostElements =
        std::max(work.mostElements, ShapedType::getNumElements(own));
    if (Type element = getElementTypeOrSelf(result); element.isFloat())
      work.widestBytes = std::max(work.widestBytes, getElementBytes(element));
    return WalkResult(success(
        points / batch.size <= limits.steps &&
        work.mostElements <= limits.getMostRows() &&
        llvm::all_of(own, [](int64_t size) { return size < kLongDim; })));
  });
  return walk.wasInterrupted() || work.ownSteps == 0 ? std::nullopt
                                                     : std::optional(work);
}

/// Returns how many systems run together.
static int64_t chooseWidth(const Batch &batch, const Work &work,
                           const TargetDescription &target) {
  constexpr int64_t kFewThreads = 4, kElementsForManyThreads = 1 << 16;
  // Lone chains of scalars would wait for each result.
  constexpr int64_t kChains = 4;
  int64_t lanes =
      std::max(target.countLanes(std::max<int64_t>(work.widestBytes, 4),
                                 /*isFloat=*/true),
               Packing::kMinLanes);
  int64_t width = lanes * std::max<int64_t>(kChains / work.mostElements, 1);
  if (batch.size < 2 * width)
    width = lanes;
  bool staysWhole = batch.size <= width ||
                    work.sharedSteps > work.ownSteps * 2 ||
                    !isMemoryEffectFree(batch.root) ||
                    (target.threads > kFewThreads &&
                     batch.size * work.mostElements >= kElementsForManyThreads);
  return staysWhole ? batch.size : width;
}

/// Whether `loop` could update a batched variable or donated input where it
/// lies.
static bool worksInPlace(const Batch &batch, Operation *loop) {
  return llvm::any_of(loop->getOperands(), [&](Value init) {
    if (!batch.dims.contains(init))
      return false;
    while (isSliceOrReshape(init.getDefiningOp()))
      init = init.getDefiningOp()->getOperand(0);
    auto argument = dyn_cast<BlockArgument>(init);
    auto graph = dyn_cast<GraphOp>(init.getParentBlock()->getParentOp());
    return init.getDefiningOp<ReadOp>() ||
           (argument && graph &&
            graph.getArgAttr(argument.getArgNumber(),
                             ExgDialect::kDonatedAttrName));
  });
}

/// Lists the dimensions of the carries of `loop` that may be a batch, one for
/// each extent, the longest first.
static SmallVector<std::pair<OpResult, unsigned>> listSeeds(Operation *loop) {
  std::map<int64_t, std::pair<OpResult, unsigned>, std::greater<>> seeds;
  for (OpResult result : loop->getResults())
    if (auto type = dyn_cast<RankedTensorType>(result.getType()))
      for (auto [dim, size] : llvm::enumerate(type.getShape()))
        if (size >= kMinSystems)
          seeds.try_emplace(size, result, dim);
  return llvm::to_vector(llvm::make_second_range(seeds));
}

namespace {
struct BatchInLanes : exg::impl::BatchInLanesPassBase<BatchInLanes> {
  using Base::Base;

  void runOnOperation() override {
    TargetDescription target = TargetDescription::of(getOperation());
    RegisterLimits limits(target, limit);
    if (limits.steps == 0 || target.optimizesSize ||
        limits.lanes < Packing::kMinLanes)
      return;
    for (GraphOp graph : getOperation().getOps<GraphOp>())
      if (!graph.isExternal())
        visit(*graph.getBody(), target, limits);
  }

  /// Goes backward, since a batch takes in what lies before its loop.
  static void visit(Block &block, const TargetDescription &target,
                    const RegisterLimits &limits) {
    auto isStructure = [](Operation &op) {
      return isLoop(&op) || isa<IfOp>(op);
    };
    SetVector<Operation *> pending;
    pending.insert_range(
        llvm::make_pointer_range(llvm::make_filter_range(block, isStructure)));
    while (!pending.empty()) {
      Operation *op = pending.pop_back_val();
      if (std::optional<Batch> done =
              isLoop(op) ? tryBatch(op, target, limits) : std::nullopt) {
        pending.set_subtract(done->members);
        continue;
      }
      for (Region &region : op->getRegions())
        visit(region.front(), target, limits);
    }
  }

  static std::optional<Batch> tryBatch(Operation *loop,
                                       const TargetDescription &target,
                                       const RegisterLimits &limits) {
    for (auto [result, dim] : listSeeds(loop)) {
      std::optional<Batch> batch = Batch::find(result, dim);
      std::optional<Work> work =
          batch ? Work::measure(*batch, loop, limits) : std::nullopt;
      if (!work)
        continue;
      int64_t width = chooseWidth(*batch, *work, target);
      bool fitsAsItIs =
          batch->size * work->mostElements <= limits.getMostRows();
      if (work->fillsLanes &&
          (width == batch->size || fitsAsItIs || worksInPlace(*batch, loop)))
        return std::nullopt;
      batch->grow([&](const Batch &larger, Operation *op) {
        if (!isLoop(op))
          return op->getNumRegions() == 0 || isElementwise(op) ||
                 isa<tensor::PadOp>(op);
        std::optional<Work> own = Work::measure(larger, op, limits);
        return own && own->sharedSteps <= own->ownSteps;
      });
      runInLanes(*batch, width);
      return batch;
    }
    return std::nullopt;
  }
};
} // namespace
