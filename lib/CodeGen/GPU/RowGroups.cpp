//===- RowGroups.cpp - Kernels that work on the same rows -----------------===//
//
// Neighbouring kernels can be one launch if each block of threads takes the
// same rows through all of them: a barrier in the block then stands in for the
// end of a launch. That is so if, in every buffer that one of them writes, all
// of them stay in the row that they are working on.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/RowGroups.h"

#include "Analysis/BufferAliases.h"
#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "CodeGen/GPU/Machine.h"
#include "CodeGen/GPU/Placement.h"
#include "CodeGen/GPU/Product.h"
#include "CodeGen/GPU/Transposition.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::nvidia;

namespace {
struct BufferUse {
  /// Without reshapes, which keep the order of the elements.
  Value buffer;
  bool isWrite;
  /// Whether row r of the kernel stays in the r-th equal part of the buffer.
  bool staysInRow;
};

class RowGrouper {
public:
  RowGrouper(GraphOp graph, const DenseSet<Operation *> &excluded,
             Alignments &alignments)
      : graph(graph), aliases(graph), excluded(excluded),
        alignments(alignments) {}

  SmallVector<RowGroup> run();

private:
  bool conflicts(const BufferUse &a, const BufferUse &b) const;
  bool tryAppend(KernelOp kernel, const KernelWork &work);
  void add(KernelOp kernel);
  void close();

  GraphOp graph;
  BufferAliases aliases;
  const DenseSet<Operation *> &excluded;
  Alignments &alignments;
  SmallVector<RowGroup> groups;

  /// The open group.
  SmallVector<KernelOp> kernels;
  SmallVector<BufferUse> uses;
  int64_t rows = 0;
  double longestRow = 0;
};
} // namespace

static Value stripReshapes(Value buffer) {
  while (isa_and_present<memref::CastOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp>(buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  return buffer;
}

/// Returns how many leading dimensions of `space` make up `rows`.
static std::optional<unsigned> countRowDims(const KernelSpace &space,
                                            int64_t rows) {
  for (unsigned count = 0; count <= space.numParallelDims; ++count)
    if (llvm::product_of(ArrayRef(space.extents).take_front(count)) == rows)
      return count;
  return std::nullopt;
}

static bool staysInRow(const TensorAccess &access, ArrayRef<int64_t> extents,
                       unsigned rowDims, int64_t rows) {
  auto type = cast<ShapedType>(access.tensor.getType());
  if (type.getNumElements() % rows != 0 || !isLinear(access.map))
    return false;
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  SmallVector<int64_t> point(access.map.getNumDims(), 0);
  int64_t origin = linearize(access.map.compose(point), strides);
  int64_t rowLength = type.getNumElements() / rows;
  int64_t least = origin, greatest = origin, rowStep = rowLength;
  for (size_t dim : llvm::reverse(llvm::seq(point.size()))) {
    if (extents[dim] == 1)
      continue;
    point[dim] = 1;
    int64_t step = linearize(access.map.compose(point), strides) - origin;
    point[dim] = 0;
    if (dim >= rowDims)
      (step < 0 ? least : greatest) += step * (extents[dim] - 1);
    else if (step != std::exchange(rowStep, rowStep * extents[dim]))
      return false;
  }
  return least >= 0 && greatest < rowLength;
}

bool RowGrouper::conflicts(const BufferUse &a, const BufferUse &b) const {
  if (!a.isWrite && !b.isWrite)
    return false;
  if (a.buffer == b.buffer)
    return !a.staysInRow || !b.staysInRow;
  return aliases.mayShareStorage(a.buffer, b.buffer);
}

bool RowGrouper::tryAppend(KernelOp kernel, const KernelWork &work) {
  // The checks are quadratic, and all buffers of a group are live at once.
  constexpr size_t kMaxKernels = 8;
  std::optional<unsigned> rowDims = countRowDims(work.space, rows);
  // With few rows, few multiprocessors would share the work.
  if (!rowDims || kernels.size() == kMaxKernels ||
      (rows < kMultiprocessors &&
       estimateBlockCycles(kernel) / rows > kLaunchCycles / 3))
    return false;

  SmallVector<BufferUse> added;
  for (const TensorAccess &access : work.memoryAccesses) {
    bool isWrite =
        &access >= work.memoryAccesses.end() - kernel.getOutputs().size();
    added.push_back({stripReshapes(access.tensor), isWrite,
                     staysInRow(access, work.space.extents, *rowDims, rows)});
  }
  kernel.walk([&](tensor::ExtractOp extract) {
    if (auto input = dyn_cast<BlockArgument>(extract.getTensor()))
      added.push_back({stripReshapes(kernel.getOperand(input.getArgNumber())),
                       /*isWrite=*/false, /*staysInRow=*/false});
  });
  for (const BufferUse &use : added)
    for (const BufferUse &earlier : uses)
      if (conflicts(use, earlier))
        return false;

  kernels.push_back(kernel);
  uses.append(added);
  for (const TensorAccess &access : work.memoryAccesses)
    longestRow = std::max(longestRow, work.countTrips(access) / rows);
  return true;
}

void RowGrouper::add(KernelOp kernel) {
  // A copy stays apart, to be reported.
  if (!kernel.hasValueForm() || excluded.contains(kernel) ||
      kernel.getCopyReason() || kernel.getBand())
    return close();
  std::optional<KernelSpace> space = KernelSpace::get(kernel);
  if (!space || llvm::is_contained(space->extents, 0) || space->isOpen() ||
      llvm::any_of(kernel.getOperandTypes(), hasOpenLayout))
    return close();
  KernelWork work(kernel, *space);
  if (Product::find(work, alignments) || Transposition::find(work))
    return close();
  if (!kernels.empty() && tryAppend(kernel, work))
    return;

  close();
  // Each result of a reduction stands for a row, unless its threads lie across
  // the results, where a block would have too few of them.
  ItemMapping alone = ItemMapping::choose(work, alignments, std::nullopt);
  rows = alone.items;
  if (alone.sharers > 1 && alone.sharerStride == 1)
    tryAppend(kernel, work);
}

void RowGrouper::close() {
  if (kernels.size() > 1) {
    // Short rows share a block, until each thread has a vector of f32.
    constexpr int64_t kLanes = 4, kEnoughThreads = 128;
    int64_t rowThreads = llvm::bit_ceil<uint64_t>(
        std::clamp<double>(longestRow / kLanes, 1, kBlockThreads));
    int64_t together =
        std::gcd(rows, llvm::divideCeil(kEnoughThreads, rowThreads));
    groups.push_back(
        {kernels,
         {rows / together, std::max(kWarpSize, rowThreads * together)}});
  }
  kernels.clear();
  uses.clear();
  longestRow = 0;
}

SmallVector<RowGroup> RowGrouper::run() {
  graph.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto kernel = dyn_cast<KernelOp>(op)) {
      add(kernel);
      return WalkResult::skip();
    }
    if (!isa<memref::AllocOp>(op) &&
        (!isMemoryEffectFree(op) || op->getNumRegions() != 0 ||
         op->hasTrait<OpTrait::IsTerminator>() || isa<AfterOp>(op)))
      close();
    return WalkResult::advance();
  });
  return std::move(groups);
}

SmallVector<RowGroup> exg::findRowGroups(GraphOp graph,
                                         const DenseSet<Operation *> &excluded,
                                         Alignments &alignments) {
  return RowGrouper(graph, excluded, alignments).run();
}
