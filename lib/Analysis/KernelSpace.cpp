//===- KernelSpace.cpp - The loops of a kernel ----------------------------===//

#include "Analysis/KernelSpace.h"

#include "Analysis/Estimates.h"
#include "Analysis/Shapes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::exg;

/// Whether `tensor` can be read at any index without computing anything.
static bool isAddressable(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  return !op || isUniformTensor(op);
}

static Value skipViews(Value tensor) {
  while (tensor.getDefiningOp() && isLinearView(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

/// Whether single elements of the results of `op` can be computed.
static bool isComputable(Operation *op) {
  if (isUniformPad(op))
    return isAddressable(skipViews(op->getOperand(0)));
  if (!LoopNest::get(op))
    return isLinearView(op) || isUniformTensor(op);
  return !op->walk([](tensor::ExtractOp extract) {
              return WalkResult(success(isAddressable(extract.getTensor())));
            }).wasInterrupted();
}

/// Whether `op` derives a scalar from a tensor, outside any loop.
static bool isScalarOfTensor(Operation &op) {
  return llvm::any_of(op.getOperandTypes(), llvm::IsaPred<TensorType>) &&
         llvm::none_of(op.getResultTypes(), llvm::IsaPred<TensorType>);
}

static void addLoop(KernelSpace &space, const Extent &extent) {
  space.exactExtents.push_back(seeFromOutside(extent));
  space.extents.push_back(estimateTrips(space.exactExtents.back()));
}

/// Makes `op`, read at `access`, the reduction of `space`.
static LogicalResult addReduction(KernelSpace &space, linalg::GenericOp op,
                                  const LoopNest &nest, AffineMap access) {
  if (space.reduction)
    return success(space.reduction == op && space.reductionAccess == access);
  space.reduction = op;
  space.reductionAccess = access;
  for (unsigned loop : nest.getReductionLoops())
    addLoop(space, nest.getExactExtents()[loop]);
  return success();
}

std::optional<KernelSpace> KernelSpace::getWhole(KernelOp kernel) {
  ValueRange results = kernel.getBody()->getTerminator()->getOperands();
  if (!llvm::all_equal(llvm::map_range(results.getTypes(), [](Type type) {
        return cast<ShapedType>(type).getShape();
      })))
    return std::nullopt;
  return get(kernel, results);
}

std::optional<KernelSpace> KernelSpace::get(KernelOp kernel,
                                            ValueRange tensors) {
  auto type = cast<ShapedType>(tensors.front().getType());
  if (llvm::any_of(kernel.getBody()->without_terminator(), isScalarOfTensor))
    return std::nullopt;
  KernelSpace space;
  for (const Extent &extent : findShape(tensors.front()))
    addLoop(space, extent);
  space.numParallelDims = type.getRank();
  space.resultAccess = getIdentityAccess(type);

  SetVector<std::pair<Value, AffineMap>> found;
  for (Value tensor : tensors)
    found.insert({tensor, space.resultAccess});
  for (unsigned next = 0; next < found.size(); ++next) {
    auto [tensor, map] = found[next];
    space.accesses.push_back({tensor, map});
    Operation *op = tensor.getDefiningOp();
    if (!op)
      continue;
    if (!isComputable(op))
      return std::nullopt;
    std::optional<LoopNest> nest = LoopNest::get(op);
    if (nest && nest->isReduction() &&
        failed(addReduction(space, cast<linalg::GenericOp>(op), *nest, map)))
      return std::nullopt;
    for (OpOperand &operand : op->getOpOperands())
      if (readsElements(operand))
        found.insert({operand.get(), getAccess(operand, map)});
  }
  return space;
}

bool KernelSpace::canBand(unsigned loop) const {
  auto isDivided = [&](AffineExpr index) {
    return index.isFunctionOfDim(loop) && !findInterval(index, getBox());
  };
  return loop < extents.size() && !isOpen() &&
         llvm::none_of(
             accesses,
             [&](const TensorAccess &access) {
               return llvm::any_of(access.map.getResults(), isDivided);
             });
}

std::optional<KernelSpace> KernelSpace::get(KernelOp kernel) {
  std::optional<KernelSpace> space = getWhole(kernel);
  std::optional<KernelOp::Band> band = kernel.getBand();
  if (!space || !band)
    return space;
  if (!space->canBand(band->loop) || band->trips > space->extents[band->loop])
    return std::nullopt;
  space->exactExtents[band->loop] = space->extents[band->loop] = band->trips;
  auto hasResults = [&](Value output) {
    return cast<ShapedType>(output.getType()).getShape() ==
           ArrayRef(space->extents).take_front(space->numParallelDims);
  };
  return llvm::all_of(kernel.getOutputs(), hasResults) ? space : std::nullopt;
}

Extent KernelSpace::countTrips(ArrayRef<unsigned> dims) const {
  Extent trips = 1;
  for (unsigned dim : dims)
    trips = trips * exactExtents[dim];
  return trips;
}

bool KernelSpace::isReadInPlace(BlockArgument input) const {
  return llvm::none_of(input.getUsers(), llvm::IsaPred<tensor::ExtractOp>) &&
         llvm::all_of(accesses, [&](const TensorAccess &access) {
           return access.tensor != input || access.map == resultAccess;
         });
}
