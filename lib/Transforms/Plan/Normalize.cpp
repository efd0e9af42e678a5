//===- Normalize.cpp - Giving an allocation one size and one instance -----===//
//
// The packer places one block for each buffer. So an allocation of
// dynamic size becomes a view of a block as large as its capacity, and one in a
// parallel loop a view of a block with a share for each iteration:
//
//   scf.forall (%i) in (4) {          %all = memref.alloc() : 4 shares
//     %t = memref.alloc()       =>    scf.forall (%i) in (4) {
//                                       %t = memref.view %all[%i * share]
//
// One that outlives a trip of its loop gets several shares too (Rotating.h).
//
//===----------------------------------------------------------------------===//

#include "Transforms/Plan/Normalize.h"

#include "Analysis/Bounds.h"
#include "IR/Sizes.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/Plan/EntrySizes.h"
#include "Transforms/Plan/Rotating.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// One dimension of a parallel loop.
struct Counter {
  Value value;
  int64_t lower, step, trips;
};
} // namespace

bool exg::isParallelLoop(Operation *op) {
  return isa<affine::AffineParallelOp, scf::ForallOp, scf::ParallelOp>(op);
}

static LogicalResult addCounter(Value value, std::optional<int64_t> lower,
                                std::optional<int64_t> upper,
                                std::optional<int64_t> step,
                                SmallVectorImpl<Counter> &counters) {
  if (!lower || !upper || !step || *step <= 0 || !llvm::isInt<48>(*lower) ||
      !llvm::isInt<48>(*upper))
    return failure();
  int64_t trips = llvm::divideCeilSigned(*upper - *lower, *step);
  counters.push_back({value, *lower, *step, std::max<int64_t>(trips, 1)});
  return success();
}

static LogicalResult addCounters(Operation *op,
                                 SmallVectorImpl<Counter> &counters) {
  if (auto loop = dyn_cast<affine::AffineParallelOp>(op)) {
    auto getConstant = [](AffineMap map) {
      return map.isSingleConstant()
                 ? std::optional(map.getSingleConstantResult())
                 : std::nullopt;
    };
    return success(
        llvm::all_of(llvm::seq(loop.getNumDims()), [&](unsigned dim) {
          return succeeded(addCounter(loop.getIVs()[dim],
                                      getConstant(loop.getLowerBoundMap(dim)),
                                      getConstant(loop.getUpperBoundMap(dim)),
                                      loop.getSteps()[dim], counters));
        }));
  }
  auto loop = cast<LoopLikeOpInterface>(op);
  SmallVector<Value> values = *loop.getLoopInductionVars();
  return success(llvm::all_of(llvm::seq(values.size()), [&](size_t dim) {
    return succeeded(addCounter(
        values[dim], getConstantIntValue((*loop.getLoopLowerBounds())[dim]),
        findUpperBound((*loop.getLoopUpperBounds())[dim]),
        getConstantIntValue((*loop.getLoopSteps())[dim]), counters));
  }));
}

/// Returns the counters of the parallel loops around `op`, and the outermost of
/// them.
static FailureOr<std::pair<SmallVector<Counter>, Operation *>>
findCounters(Operation *op) {
  SmallVector<Counter> counters;
  Operation *outermost = op;
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp()) {
    if (!isParallelLoop(op))
      continue;
    if (failed(addCounters(op, counters)))
      return failure();
    outermost = op;
  }
  return std::pair(counters, outermost);
}

std::optional<int64_t> exg::countCopies(Operation *alloc) {
  constexpr uint64_t kMaxCopies = 1024;
  auto loops = findCounters(alloc);
  if (failed(loops))
    return std::nullopt;
  uint64_t count = 1;
  for (const Counter &counter : loops->first)
    count = llvm::SaturatingMultiply<uint64_t>(count, counter.trips);
  uint64_t bytes = llvm::alignTo(findMostBytes(alloc->getResult(0)).value_or(0),
                                 kStorageAlignment);
  return count <= kMaxCopies && count * bytes <= kMaxBufferBytes
             ? std::optional<int64_t>(count)
             : std::nullopt;
}

int64_t exg::getSlotAlignment(memref::AllocOp alloc) {
  return std::max<int64_t>(
      {getAlignment(findMostBytes(alloc).value_or(kStorageAlignment)),
       getElementBytes(alloc.getType().getElementType()),
       static_cast<int64_t>(alloc.getAlignment().value_or(1))});
}

memref::AllocOp exg::normalize(memref::AllocOp alloc, ArrayRef<Value> carriers,
                               bool mayBeOpen) {
  auto [counters, outermost] = *findCounters(alloc);
  MemRefType type = alloc.getType();
  if (counters.empty() && carriers.empty() && type.hasStaticShape())
    return alloc;
  if (counters.empty() && !carriers.empty())
    outermost = getStartOfRotation(carriers.front());

  // On cache lines of their own, threads do not slow each other down.
  int64_t alignment =
      counters.empty() ? getSlotAlignment(alloc) : kStorageAlignment;
  Location loc = alloc.getLoc();
  IRRewriter rewriter(alloc);
  OpBuilder outside(outermost);
  std::optional<EntrySize> size = mayBeOpen && !type.hasStaticShape()
                                      ? EntrySize::find(alloc)
                                      : std::nullopt;

  Extent bytes = size ? size->build(outside, loc)
                      : llvm::alignTo(*findMostBytes(alloc), alignment);
  auto constant = [&](const Extent &value) {
    return buildExtent(rewriter, loc, value);
  };
  Extent shareBytes = bytes;
  bytes = bytes * static_cast<int64_t>(carriers.size() + 1);
  Value offset = constant(0);
  for (const Counter &counter : counters) {
    Value distance = rewriter.createOrFold<arith::SubIOp>(
        loc, counter.value, constant(counter.lower));
    Value trip = rewriter.createOrFold<arith::DivUIOp>(loc, distance,
                                                       constant(counter.step));
    Value share =
        rewriter.createOrFold<arith::MulIOp>(loc, trip, constant(bytes));
    offset = rewriter.createOrFold<arith::AddIOp>(loc, share, offset);
    bytes = bytes * counter.trips;
  }
  auto storageType =
      MemRefType::get(bytes.getStatic(), rewriter.getI8Type(),
                      MemRefLayoutAttrInterface(), type.getMemorySpace());
  auto storage =
      memref::AllocOp::create(outside, loc, storageType,
                              buildOpenSizes(outside, loc, storageType, bytes),
                              rewriter.getI64IntegerAttr(alignment));
  if (!carriers.empty())
    offset = buildFreeShare(rewriter, storage, offset, constant(shareBytes),
                            carriers);
  rewriter.replaceOpWithNewOp<memref::ViewOp>(alloc, type, storage, offset,
                                              alloc.getDynamicSizes());
  return storage;
}
