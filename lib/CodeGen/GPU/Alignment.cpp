//===- Alignment.cpp - How far buffers are known to be aligned ------------===//

#include "CodeGen/GPU/Alignment.h"

#include "Analysis/Structure.h"
#include "CodeGen/Elements/FlatBuffer.h"
#include "CodeGen/GPU/Machine.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <numeric>

using namespace mlir;
using namespace mlir::exg;

/// Returns a divisor of the elements between the starts of `view` and its
/// source.
static int64_t getOffsetDivisor(memref::SubViewOp view) {
  if (!FlatBuffer::canFlatten(view.getSourceType()))
    return 1;
  SmallVector<int64_t> strides =
      view.getSourceType().getStridesAndOffset().first;
  int64_t divisor = 0;
  for (auto [offset, stride] :
       llvm::zip_equal(view.getStaticOffsets(), strides))
    if (ShapedType::isStatic(stride))
      divisor = std::gcd(
          divisor, ShapedType::isDynamic(offset) ? stride : offset * stride);
  return divisor;
}

int64_t Alignments::findSources(Value buffer,
                                SmallVectorImpl<Value> &sources) const {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type || !hasByteSize(type))
    return 1;
  int64_t elementBytes = getElementBytes(type.getElementType());
  auto argument = dyn_cast<BlockArgument>(buffer);
  Operation *op =
      argument ? argument.getOwner()->getParentOp() : buffer.getDefiningOp();

  if (isa<memref::AllocOp, memref::GetGlobalOp>(op))
    return getAlignment(getByteSize(type));
  if (auto view = dyn_cast<memref::SubViewOp>(op)) {
    sources.push_back(view.getSource());
    return getOffsetDivisor(view) * elementBytes;
  }
  if (isa<AfterOp, memref::CastOp, memref::CollapseShapeOp,
          memref::ExpandShapeOp>(op)) {
    sources.push_back(op->getOperand(0));
    return 0;
  }
  if (auto graph = dyn_cast<GraphOp>(op)) {
    for (CallOp call : calls.getCallsOf(graph))
      sources.push_back(call.getArguments()[argument.getArgNumber()]);
    return nvidia::kVectorBytes;
  }
  if (isStructured(op))
    for (const Channel &channel : getChannels(op))
      if (llvm::is_contained(channel.targets, buffer))
        for (OpOperand *source : channel.sources)
          sources.push_back(source->get());
  return sources.empty() ? elementBytes : 0;
}

int64_t Alignments::get(Value buffer) {
  // An address is that of a root plus distances, so all their divisors count.
  int64_t alignment = nvidia::kVectorBytes;
  SmallVector<Value> pending = {buffer};
  DenseSet<Value> seen;
  while (!pending.empty()) {
    Value next = pending.pop_back_val();
    if (int64_t earlier = known.lookup(next))
      alignment = std::gcd(alignment, earlier);
    else if (seen.insert(next).second)
      alignment = std::gcd(alignment, findSources(next, pending));
  }
  return known[buffer] =
             std::max(alignment, getElementBytes(getElementTypeOrSelf(buffer)));
}

int64_t Alignments::countLanes(const KernelWork &work,
                               const TensorAccess &access, unsigned dim) {
  AffineMap map = access.map;
  int64_t stride = dim < map.getNumDims() ? getStride(access, dim) : 0;
  if (stride != 1)
    return stride == 0 ? nvidia::kVectorBytes : 1;
  // A ring appears as its tensor, whose rows it has.
  int64_t bytes = isa<MemRefType>(access.tensor.getType())
                      ? get(access.tensor)
                      : nvidia::kVectorBytes;
  int64_t elementBytes = getElementBytes(getElementTypeOrSelf(access.tensor));
  int64_t lanes = bytes / elementBytes;
  for (unsigned other : llvm::seq(map.getNumDims()))
    if (other != dim && work.space.extents[other] != 1)
      lanes = std::gcd(lanes, getStride(access, other));
  SmallVector<int64_t> origin(map.getNumDims(), 0);
  return std::gcd(lanes, map.compose(origin).back());
}

/// Whether `op` extracts elements whose neighbours may lie anywhere.
static bool gathersElements(Operation *op) {
  return op
      ->walk([](tensor::ExtractOp extract) {
        return WalkResult(success(
            extract.getIndices().empty() ||
            extract.getIndices().back().getDefiningOp<linalg::IndexOp>()));
      })
      .wasInterrupted();
}

int64_t Alignments::countLanes(const KernelWork &work, unsigned dim) {
  for (const TensorAccess &access : work.space.accesses)
    if (Operation *op = access.tensor.getDefiningOp();
        op && gathersElements(op))
      return 1;
  int64_t lanes = nvidia::kVectorBytes;
  for (const TensorAccess &access : work.memoryAccesses)
    lanes = std::min(lanes, countLanes(work, access, dim));
  return lanes;
}
