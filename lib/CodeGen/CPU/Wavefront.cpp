//===- Wavefront.cpp - Deciding to run trips together ---------------------===//

#include "CodeGen/CPU/Wavefront.h"

#include "Analysis/Shapes.h"
#include "CodeGen/CPU/Tiling.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the buffer of which `buffer` is a view that `loop` takes.
static Value findBase(Value buffer, ForOp loop) {
  for (;;) {
    auto view = buffer.getDefiningOp<ViewLikeOpInterface>();
    if (!view || !loop->isAncestor(view))
      return buffer;
    buffer = view.getViewSource();
  }
}

/// Whether a trip runs kernels, and else only does what each band may repeat.
/// A wavefront keeps its temporaries throughout, so two could not share bytes.
static bool isMadeOfKernels(ForOp loop) {
  Block *body = loop.getBody();
  auto temporaries = body->getOps<memref::AllocOp>();
  auto isCarried = [&](Value value) {
    return !isa<MemRefType>(value.getType()) ||
           llvm::is_contained(body->getArguments(), value);
  };
  return matchPattern(loop.getStep(), m_One()) &&
         isa<YieldOp>(body->getTerminator()) &&
         llvm::all_of(body->getTerminator()->getOperands(), isCarried) &&
         llvm::hasNItemsOrLess(temporaries, 1) &&
         llvm::all_of(*body, [](Operation &op) {
           if (auto kernel = dyn_cast<KernelOp>(op))
             return kernel.hasValueForm() && !kernel.getBand();
           if (isa<memref::AllocOp>(op))
             return op.getNumOperands() == 0;
           return op.getNumRegions() == 0 && isMemoryEffectFree(&op) &&
                  (isa<memref::SubViewOp, memref::CollapseShapeOp,
                       memref::ExpandShapeOp, memref::GetGlobalOp>(op) ||
                   llvm::none_of(op.getResultTypes(),
                                 llvm::IsaPred<MemRefType>));
         });
}

static std::optional<int64_t> findStaticOffset(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  if (!type.isStrided() || hasOpenLayout(type))
    return std::nullopt;
  int64_t offset = type.getStridesAndOffset().second;
  return ShapedType::isStatic(offset) ? std::optional(offset) : std::nullopt;
}

/// Returns the elements from one row of `buffer` to the next.
static int64_t getPitch(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  for (auto [size, stride] :
       llvm::zip_equal(type.getShape(), type.getStridesAndOffset().first))
    if (size != 1)
      return stride;
  return 0;
}

/// Returns the rows of `base` that a kernel touches in its view `buffer`,
/// counted from the kernel's own row. Returns nothing unless they move with
/// that.
static std::optional<Interval> findRows(const KernelSpace &space,
                                        unsigned rowDim, AffineMap access,
                                        Value buffer, Value base) {
  std::optional<int64_t> start = findStaticOffset(buffer),
                         origin = findStaticOffset(base);
  if (!start || !origin || getPitch(base) <= 0)
    return std::nullopt;
  AffineExpr offset =
      getAffineConstantExpr(*start - *origin, access.getContext());
  for (auto [index, stride] : llvm::zip_equal(
           access.getResults(),
           cast<MemRefType>(buffer.getType()).getStridesAndOffset().first))
    offset = offset + index * stride;

  SmallVector<Interval> box = space.getBox();
  auto findOffsets = [&](int64_t row) {
    box[rowDim] = {row, row};
    return findInterval(offset, box);
  };
  std::optional<Interval> first = findOffsets(0);
  int64_t pitch = getPitch(base);
  if (!first || findOffsets(1)->least - first->least != pitch)
    return std::nullopt;
  return Interval{llvm::divideFloorSigned(first->least, pitch),
                  llvm::divideFloorSigned(first->greatest, pitch)};
}

static void include(std::optional<Interval> &all, Interval part) {
  all = all ? Interval{std::min(all->least, part.least),
                       std::max(all->greatest, part.greatest)}
            : part;
}

namespace {
/// What the kernels of a loop touch. All buffers that may change count as one,
/// since the carries trade places.
class Footprint {
public:
  Footprint(ForOp loop, const BufferAliases &aliases);

  /// Fails if the kernel cannot be run band by band.
  LogicalResult add(KernelOp kernel);

  int64_t getLag() const {
    return std::max(touched->greatest - written->least,
                    written->greatest - touched->least) +
           widestTile - 1;
  }

  int64_t rows = 0, widestTile = 1;
  /// The bytes of a row of each buffer that the kernels move through, and of
  /// each that all rows read.
  llvm::SmallMapVector<Value, int64_t, 4> rowBytes, rereadBytes;

private:
  bool mayChange(Value base) const {
    return llvm::any_of(changing, [&](Value other) {
      return other == base || aliases.mayShareStorage(base, other);
    });
  }
  /// Whether a row of `base` is the same row in each buffer that it may be.
  bool hasOwnRows(Value base) const {
    return llvm::all_of(changing, [&](Value other) {
      return other.getType() == base.getType() ||
             !aliases.mayShareStorage(base, other);
    });
  }
  LogicalResult addAccess(const KernelSpace &space, unsigned rowDim,
                          AffineMap access, Value buffer, bool isWrite);

  ForOp loop;
  const BufferAliases &aliases;
  SetVector<Value> changing;
  std::optional<Interval> touched, written;
};
} // namespace

Footprint::Footprint(ForOp loop, const BufferAliases &aliases)
    : loop(loop), aliases(aliases) {
  for (KernelOp kernel : loop.getBody()->getOps<KernelOp>())
    for (Value output : kernel.getOutputs())
      changing.insert(findBase(output, loop));
}

LogicalResult Footprint::addAccess(const KernelSpace &space, unsigned rowDim,
                                   AffineMap access, Value buffer,
                                   bool isWrite) {
  Value base = findBase(buffer, loop);
  std::optional<Interval> found = findRows(space, rowDim, access, buffer, base);
  if (found)
    rowBytes[base] =
        getPitch(base) * getElementBytes(getElementTypeOrSelf(base));
  else if (!access.isFunctionOfDim(rowDim) &&
           hasByteSize(cast<ShapedType>(buffer.getType())))
    rereadBytes[buffer] = getByteSize(buffer.getType());
  if (!mayChange(base))
    return success();
  if (!found || !hasOwnRows(base))
    return failure();
  include(touched, *found);
  if (isWrite)
    include(written, *found);
  return success();
}

LogicalResult Footprint::add(KernelOp kernel) {
  std::optional<KernelSpace> space = KernelSpace::get(kernel);
  if (!space || space->isOpen() || llvm::is_contained(space->extents, 0))
    return failure();
  Tiling tiling = chooseTiling(kernel, *space, TargetDescription::of(kernel));
  std::optional<unsigned> position = tiling.findRowAxis(*space);
  if (!position)
    return failure();
  const Axis &axis = tiling.axes[*position];
  unsigned rowDim = axis.dims.front();
  rows = std::max(rows, space->extents[rowDim]);
  widestTile = std::max(widestTile, axis.runs.front().width);

  for (BlockArgument input : kernel.getBody()->getArguments())
    if (llvm::any_of(input.getUsers(), llvm::IsaPred<tensor::ExtractOp>) &&
        mayChange(findBase(kernel.getOperand(input.getArgNumber()), loop)))
      return failure();
  for (const TensorAccess &access : space->accesses) {
    auto input = dyn_cast<BlockArgument>(access.tensor);
    if (input && isa<TensorType>(input.getType()) &&
        failed(addAccess(*space, rowDim, access.map,
                         kernel.getOperand(input.getArgNumber()),
                         /*isWrite=*/false)))
      return failure();
  }
  return success(llvm::all_of(kernel.getOutputs(), [&](Value output) {
    return succeeded(addAccess(*space, rowDim, space->resultAccess, output,
                               /*isWrite=*/true));
  }));
}

std::optional<Wavefront>
Wavefront::find(ForOp loop, const BufferAliases &aliases, int64_t cacheBytes) {
  // With fewer bands, trips in a pass, or rows in a band for each of the lag,
  // as much would come from memory as before.
  constexpr int64_t kLeastReuse = 3;
  constexpr int64_t kMostTripsPerPass = 64;
  // Threads hand rows to each other in every trip, which must be few of a band.
  constexpr int64_t kSharedBandGrowth = 8;
  auto kernels = llvm::to_vector(loop.getBody()->getOps<KernelOp>());
  if (kernels.empty() || !isMadeOfKernels(loop))
    return std::nullopt;
  Footprint footprint(loop, aliases);
  for (KernelOp kernel : kernels)
    if (failed(footprint.add(kernel)))
      return std::nullopt;

  Wavefront front{loop, footprint.rows};
  front.kernelLag = footprint.getLag();
  front.tripLag = front.kernelLag * kernels.size();
  int64_t rowBytes = llvm::sum_of(llvm::make_second_range(footprint.rowBytes));
  int64_t threads = TargetDescription::of(loop).threads;
  front.bandRows = std::max(
      cacheBytes * (threads > 1 ? kSharedBandGrowth : 1) / rowBytes,
      kLeastReuse * threads * std::max(front.tripLag, footprint.widestTile));
  // In a longer pass, most bands of a trip would lie outside the rows.
  front.tripsPerPass = std::min(
      front.rows / std::max<int64_t>(2 * front.tripLag, 1), kMostTripsPerPass);
  bool pays = front.rows >= kLeastReuse * front.bandRows &&
              front.tripsPerPass >= kLeastReuse &&
              llvm::sum_of(llvm::make_second_range(footprint.rereadBytes)) <=
                  cacheBytes;
  return pays ? std::optional(front) : std::nullopt;
}
