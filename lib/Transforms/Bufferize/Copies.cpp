//===- Copies.cpp - Copies and their reasons ------------------------------===//

#include "Transforms/Bufferize/Copies.h"

#include "IR/Sizes.h"
#include "exg/IR/Ops.h"

using namespace mlir;
using namespace mlir::exg;

static constexpr StringLiteral kPurpose = "exg.purpose";
static constexpr StringLiteral kHole = "exg.hole";

static StringRef describe(CopyPurpose purpose) {
  switch (purpose) {
  case CopyPurpose::Update:
    return "a tensor is updated";
  case CopyPurpose::Donation:
    return "a callee overwrites its argument";
  case CopyPurpose::Slice:
    return "a slice is taken";
  case CopyPurpose::Snapshot:
    return "a variable is read";
  case CopyPurpose::Placement:
    return "a tensor is inserted into another";
  case CopyPurpose::Conversion:
    return "a tensor is wanted in another layout or memory space";
  case CopyPurpose::Unknown:
    return "an op that stays on tensors may give its operand as its result";
  case CopyPurpose::Store:
    return "a variable is written";
  case CopyPurpose::LoopEntry:
    return "a loop carry is initialized";
  case CopyPurpose::BackEdge:
    return "a loop carry gets its next value";
  case CopyPurpose::Branch:
    return "a branch gives its result";
  case CopyPurpose::Jump:
    return "a block gets its argument";
  case CopyPurpose::Result:
    return "a result is returned";
  case CopyPurpose::Relay:
    return "several values are passed on at once";
  }
  llvm_unreachable("unknown purpose");
}

void DraftCopy::build(OpBuilder &builder, Location loc, Value source,
                      Value target, CopyPurpose purpose,
                      std::optional<Hole> hole) {
  auto type = dyn_cast<MemRefType>(source.getType());
  if (!type)
    return buildCopy(builder, loc, source, target,
                     (describe(purpose) + ", and its rank is not known").str());
  if (llvm::is_contained(type.getShape(), 0))
    return;
  auto copy = memref::CopyOp::create(builder, loc, source, target);
  copy->setDiscardableAttr(
      kPurpose, builder.getI8IntegerAttr(llvm::to_underlying(purpose)));
  if (hole)
    copy->setDiscardableAttr(
        kHole, builder.getDenseI64ArrayAttr(llvm::to_vector_of<int64_t>(
                   llvm::concat<const int64_t>(hole->offsets, hole->sizes))));
}

std::optional<DraftCopy> DraftCopy::get(Operation *op) {
  auto copy = dyn_cast<memref::CopyOp>(op);
  if (!copy || !op->getDiscardableAttr(kPurpose))
    return std::nullopt;
  return DraftCopy(copy);
}

CopyPurpose DraftCopy::getPurpose() const {
  return static_cast<CopyPurpose>(
      cast<IntegerAttr>(op->getDiscardableAttr(kPurpose)).getInt());
}

std::optional<Hole> DraftCopy::getHole() const {
  auto attribute =
      cast_if_present<DenseI64ArrayAttr>(op->getDiscardableAttr(kHole));
  if (!attribute)
    return std::nullopt;
  ArrayRef<int64_t> box = attribute;
  return Hole{box.take_front(box.size() / 2), box.drop_front(box.size() / 2)};
}

uint64_t DraftCopy::getCost() const {
  auto type = cast<MemRefType>(op->getOperand(0).getType());
  // A tensor is larger than its slices, whatever their sizes turn out to be.
  if (!type.hasStaticShape() && getPurpose() <= CopyPurpose::Donation)
    return UINT64_MAX;
  auto getBytes = [&](ArrayRef<int64_t> shape) {
    Type element = type.getElementType();
    uint64_t bytes = isStorableElement(element) ? getElementBytes(element) : 1;
    for (int64_t size : shape)
      bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size < 0 ? 1 : size);
    return bytes;
  };
  std::optional<Hole> hole = getHole();
  return getBytes(type.getShape()) - (hole ? getBytes(hole->sizes) : 0);
}

/// Copies all but `hole`: for each dimension the slabs before and after it,
/// within its extent in the earlier dimensions.
static void buildCopiesAround(OpBuilder &builder, memref::CopyOp op, Hole hole,
                              StringRef reason) {
  ArrayRef<int64_t> shape = op.getSource().getType().getShape();
  SmallVector<int64_t> offsets(shape.size(), 0), sizes(shape);
  SmallVector<int64_t> strides(shape.size(), 1);
  auto slice = [&](Value buffer) -> Value {
    return memref::SubViewOp::create(builder, op.getLoc(), buffer, offsets,
                                     sizes, strides);
  };
  for (size_t dim : llvm::seq(shape.size())) {
    int64_t end = hole.offsets[dim] + hole.sizes[dim];
    for (auto slab : {std::pair<int64_t, int64_t>(0, hole.offsets[dim]),
                      std::pair(end, shape[dim] - end)}) {
      std::tie(offsets[dim], sizes[dim]) = slab;
      if (sizes[dim] == 0)
        continue;
      Value source = slice(op.getSource());
      buildCopy(builder, op.getLoc(), source, slice(op.getTarget()), reason);
    }
    offsets[dim] = hole.offsets[dim];
    sizes[dim] = hole.sizes[dim];
  }
}

void DraftCopy::finish(StringRef obstacle) {
  OpBuilder builder(op);
  StringRef purpose = getHole()
                          ? "the rest of a tensor is kept through an update"
                          : describe(getPurpose());
  std::string reason = (purpose + ", and " + obstacle).str();
  if (std::optional<Hole> hole = getHole())
    buildCopiesAround(builder, op, *hole, reason);
  else
    buildCopy(builder, op.getLoc(), op.getSource(), op.getTarget(), reason);
  op.erase();
}

void exg::buildCopy(OpBuilder &builder, Location loc, Value source,
                    Value target, StringRef reason) {
  if (builder.getBlock()->getParent()->getParentOfType<GraphOp>())
    CopyOp::create(builder, loc, source, target, reason);
  else
    memref::CopyOp::create(
        builder, builder.getFusedLoc(loc, builder.getStringAttr(reason)),
        source, target);
}
