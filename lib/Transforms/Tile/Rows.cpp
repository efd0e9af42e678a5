//===- Rows.cpp - The rows that an op needs of its operands ---------------===//

#include "Transforms/Tile/Rows.h"

#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "IR/Inference.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

/// The rows start where the index does without its window, so that the maps
/// hold for the parts as they do for the whole.
static FailureOr<Part> findInGeneric(linalg::GenericOp op, OpOperand &operand,
                                     const Rows &rows) {
  std::optional<LoopNest> nest = LoopNest::get(op);
  auto loop = dyn_cast<AffineDimExpr>(
      op.getIndexingMapsArray().back().getResult(rows.dim));
  if (!nest || !loop || op.getNumResults() != 1 ||
      op.walk([&](linalg::IndexOp index) {
          return WalkResult(success(index.getDim() != loop.getPosition()));
        }).wasInterrupted())
    return failure();

  auto box = llvm::map_to_vector(
      nest->getExtents(), [](int64_t trips) { return Interval{0, trips - 1}; });
  auto findValues = [&](AffineExpr index, int64_t row) {
    box[loop.getPosition()] = {row, row};
    return findInterval(index, box);
  };
  Part part;
  for (auto [dim, index] :
       llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
    if (!index.isFunctionOfDim(loop.getPosition()))
      continue;
    std::optional<Interval> window = findValues(index, 0);
    int64_t step = window ? findValues(index, 1)->least - window->least : 0;
    if (part || step <= 0)
      return failure();
    part = Rows{static_cast<unsigned>(dim), rows.first * step,
                rows.last * step + window->greatest, rows.pace * step};
  }
  return part;
}

static FailureOr<Part> findInPad(tensor::PadOp op, Rows rows) {
  int64_t low = op.getStaticLow()[rows.dim];
  rows.first = std::max<int64_t>(rows.first - low, 0);
  rows.last =
      std::min(rows.last - low, op.getSourceType().getDimSize(rows.dim) - 1);
  if (rows.count() <= 0 || !isUniformPad(op))
    return failure();
  return Part(rows);
}

static FailureOr<Part> findInSlice(tensor::ExtractSliceOp op,
                                   const Rows &rows) {
  if (!isLinearView(op) ||
      op.getType().getRank() != op.getSourceType().getRank())
    return failure();
  int64_t offset = op.getStaticOffsets()[rows.dim],
          stride = op.getStaticStrides()[rows.dim];
  if (stride <= 0)
    return failure();
  return Part(Rows{rows.dim, offset + rows.first * stride,
                   offset + rows.last * stride, rows.pace * stride});
}

/// The rows must be a whole dimension on both sides of the reshape.
static FailureOr<Part> findInReshape(Operation *op, Rows rows) {
  ArrayRef<int64_t> from = shapeOf(op->getOperand(0)),
                    to = shapeOf(op->getResult(0));
  int64_t before = llvm::product_of(to.take_front(rows.dim));
  for (auto [dim, size] : llvm::enumerate(from)) {
    if (size != 1 && size == to[rows.dim] &&
        llvm::product_of(from.take_front(dim)) == before) {
      rows.dim = dim;
      return Part(rows);
    }
  }
  return failure();
}

FailureOr<Part> exg::findNeededPart(OpOperand &operand, const Rows &rows) {
  if (!isa<TensorType>(operand.get().getType()))
    return Part();
  if (isOpen(operand.get().getType()))
    return failure();
  return TypeSwitch<Operation *, FailureOr<Part>>(operand.getOwner())
      .Case([&](linalg::GenericOp op) {
        return findInGeneric(op, operand, rows);
      })
      .Case([&](tensor::PadOp op) { return findInPad(op, rows); })
      .Case([&](tensor::ExtractSliceOp op) { return findInSlice(op, rows); })
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
          [&](Operation *op) { return findInReshape(op, rows); })
      .Default(failure());
}

namespace {
/// Follows parts back through the body of a kernel.
class BodyWalk {
public:
  explicit BodyWalk(KernelOp kernel) : kernel(kernel) {}

  LogicalResult visit(Value value, Part part);

  Needs needs;

private:
  LogicalResult visitOperand(OpOperand &operand, const Part &part);

  KernelOp kernel;
  DenseMap<Value, SmallVector<Part, 1>> seen;
};
} // namespace

LogicalResult BodyWalk::visitOperand(OpOperand &operand, const Part &part) {
  FailureOr<Part> needed = part ? findNeededPart(operand, *part) : Part();
  if (failed(needed))
    return failure();
  if (part && *needed) {
    int64_t count = (*needed)->count();
    needs.hasPadding |=
        isa<tensor::PadOp>(operand.getOwner()) && count != part->count();
    needs.hasWindow |= count > part->count();
  }
  return visit(operand.get(), *needed);
}

LogicalResult BodyWalk::visit(Value value, Part part) {
  SmallVector<Part, 1> &known = seen[value];
  if (llvm::is_contained(known, part))
    return success();
  // A stencil reads one tensor at several offsets.
  needs.hasWindow |= part && !known.empty();
  known.push_back(part);
  Operation *op = value.getDefiningOp();
  if (!op) {
    needs.parts.emplace_back(
        kernel.getOperand(cast<BlockArgument>(value).getArgNumber()), part);
    return success();
  }
  if (part && op->getNumOperands() == 0)
    return success(isUniformTensor(op));
  bool isFollowed = llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
    return succeeded(visitOperand(operand, part));
  });
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    isFollowed &= succeeded(visit(use->get(), std::nullopt));
  });
  return success(isFollowed);
}

std::optional<Needs> Needs::find(Operation *op, const Rows &rows) {
  if (op->getNumResults() != 1 || isOpen(op->getResult(0).getType()))
    return std::nullopt;
  if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
          tensor::ExtractSliceOp>(op)) {
    FailureOr<Part> part = findNeededPart(op->getOpOperand(0), rows);
    return succeeded(part) ? std::optional(Needs{{{op->getOperand(0), *part}}})
                           : std::nullopt;
  }
  auto kernel = dyn_cast<KernelOp>(op);
  if (!kernel || !kernel.hasValueForm() || !kernel.hasPureTensorSemantics() ||
      kernel.getBand())
    return std::nullopt;
  BodyWalk walk(kernel);
  if (failed(
          walk.visit(kernel.getBody()->getTerminator()->getOperand(0), rows)))
    return std::nullopt;
  return walk.needs;
}
