//===- Cut.cpp - How the tensors of an op follow one loop -----------------===//

#include "Transforms/Tile/Cut.h"

#include "Analysis/Capacities.h"
#include "Analysis/Estimates.h"
#include "Analysis/KernelSpace.h"
#include "Analysis/Shapes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include <numeric>

using namespace mlir;
using namespace mlir::exg;

/// A dimension, or none if the tensor stays whole.
using FollowingDim = std::optional<unsigned>;

int64_t exg::getExtent(Value tensor, unsigned dim) {
  return estimateTrips(findExtent(tensor, dim), Assume::Large);
}

/// Each trip of `loop` must stay within its own equal part of one dimension. If
/// either is open, that part must be one element. A loop over tiles is not cut
/// again.
static FailureOr<FollowingDim> findFollowingDim(const TensorAccess &access,
                                                ArrayRef<Extent> loops,
                                                unsigned loop) {
  auto box = llvm::map_to_vector(loops, [](const Extent &trips) {
    return Interval{0, trips.getConstant().value_or(1) - 1};
  });
  FollowingDim found;
  for (auto [dim, index] : llvm::enumerate(access.map.getResults())) {
    if (!index.isFunctionOfDim(loop))
      continue;
    bool isOpenDim =
        cast<ShapedType>(access.tensor.getType()).isDynamicDim(dim);
    if (isOpenDim ||
        llvm::any_of(llvm::seq(loops.size()), [&, index = index](size_t other) {
          return index.isFunctionOfDim(other) && !loops[other].getConstant();
        })) {
      if (found || !isa<AffineDimExpr>(index) || loops[loop].getConstant() ||
          !followsFromSizes(loops[loop]) ||
          seeFromOutside(findExtent(access.tensor, dim)) != loops[loop])
        return failure();
      found = dim;
      continue;
    }
    int64_t extent = getExtent(access.tensor, dim),
            trips = box[loop].greatest + 1, part = extent / trips;
    AffineExpr withinPart =
        index - getAffineDimExpr(loop, index.getContext()) * part;
    std::optional<Interval> values = findInterval(withinPart, box);
    if (found || extent % trips != 0 || !values || values->least < 0 ||
        values->greatest >= part ||
        simplifyAffineExpr(withinPart, box.size(), 0).isFunctionOfDim(loop))
      return failure();
    found = dim;
  }
  return found;
}

/// Returns the dimension that counts the panels and their width, if `access` is
/// to an input that is packed along `loop`: as [..., loop floordiv width, ...,
/// loop mod width], which a quad may follow.
static std::optional<std::pair<unsigned, int64_t>>
findPanels(const TensorAccess &access, unsigned loop) {
  AffineMap map = access.map;
  auto varying =
      llvm::filter_to_vector(llvm::seq(map.getNumResults()), [&](unsigned dim) {
        return map.getResult(dim).isFunctionOfDim(loop);
      });
  if (!isa<BlockArgument>(access.tensor) || varying.size() != 2 ||
      !llvm::all_of(access.tensor.getUsers(), llvm::IsaPred<linalg::GenericOp>))
    return std::nullopt;
  AffineExpr column = getAffineDimExpr(loop, map.getContext());
  int64_t width = getExtent(access.tensor, varying[1]);
  if (width == 1 || map.getResult(varying[0]) != column.floorDiv(width) ||
      map.getResult(varying[1]) != column % width)
    return std::nullopt;
  return std::pair(varying[0], width);
}

static FailureOr<FollowingDim> cutAccess(const TensorAccess &access,
                                         ArrayRef<Extent> loops, unsigned loop,
                                         Share share) {
  auto panels = findPanels(access, loop);
  if (!panels)
    return findFollowingDim(access, loops, loop);
  if (share == Share::First)
    return FollowingDim();
  // A last panel that is padded is no equal share.
  auto [dim, width] = *panels;
  if (loops[loop] != getExtent(access.tensor, dim) * width)
    return failure();
  return FollowingDim(dim);
}

static std::optional<Cut> cutKernel(KernelOp kernel, unsigned loop,
                                    Share share) {
  std::optional<KernelSpace> space = kernel.hasValueForm() &&
                                             kernel.hasPureTensorSemantics() &&
                                             !kernel.getBand()
                                         ? KernelSpace::get(kernel)
                                         : std::nullopt;
  if (!space || llvm::is_contained(space->extents, 0) ||
      space->extents[loop] == 1)
    return std::nullopt;
  // The trips of a reduction may be given by the shape of an unread input.
  if (space->isReductionDim(loop) &&
      !llvm::all_of(space->reduction.getDpsInputOperands(),
                    [](OpOperand *input) {
                      return !isa<TensorType>(input->get().getType()) ||
                             readsElements(*input);
                    }))
    return std::nullopt;

  llvm::MapVector<Value, FollowingDim> found;
  auto record = [&](Value tensor, FollowingDim dim) {
    return found.try_emplace(tensor, dim).first->second == dim;
  };
  // A gather may read any element.
  kernel.walk([&](tensor::ExtractOp extract) {
    record(extract.getTensor(), std::nullopt);
  });

  for (const TensorAccess &access : space->accesses) {
    FailureOr<FollowingDim> dim =
        cutAccess(access, space->exactExtents, loop, share);
    Operation *op = access.tensor.getDefiningOp();
    if (failed(dim) ||
        !llvm::all_of(op ? ValueRange(op->getResults())
                         : ValueRange(access.tensor),
                      [&](Value tensor) { return record(tensor, *dim); }))
      return std::nullopt;
  }

  Cut cut;
  for (Value input : kernel.getBody()->getArguments())
    cut.inputDims.push_back(found.lookup(input));
  for (auto [tensor, dim] : found)
    if (dim)
      cut.dims[tensor] = *dim;
  if (!space->isReductionDim(loop))
    for (Value result : kernel.getResults())
      cut.dims[result] = loop;
  return cut;
}

static FailureOr<FollowingDim> findSourceDim(Operation *view, unsigned dim) {
  auto type = cast<ShapedType>(view->getResult(0).getType());
  Value source = view->getOperand(0);
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(view)) {
    ReassociationIndices merged = collapse.getReassociationIndices()[dim];
    if (type.isDynamicDim(dim) && llvm::count_if(merged, [&](int64_t part) {
                                    return getExtent(source, part) != 1;
                                  }) != 1)
      return failure();
    return FollowingDim(*llvm::find_if(
        merged, [&](int64_t part) { return getExtent(source, part) != 1; }));
  }

  return findFollowingDim(
      {source, getAccess(view->getOpOperand(0), getIdentityAccess(type))},
      findShape(view->getResult(0)), dim);
}

static bool isEmpty(Value tensor) {
  return llvm::is_contained(findShape(tensor), 0);
}

std::optional<Cut> Cut::find(Operation *op, unsigned loop, Share share) {
  if (auto kernel = dyn_cast<KernelOp>(op))
    return cutKernel(kernel, loop, share);
  if ((!isLinearView(op) && !isa<tensor::CollapseShapeOp>(op)) ||
      isEmpty(op->getOperand(0)) || isEmpty(op->getResult(0)) ||
      getExtent(op->getResult(0), loop) == 1)
    return std::nullopt;
  FailureOr<FollowingDim> dim = findSourceDim(op, loop);
  if (failed(dim))
    return std::nullopt;
  Cut cut;
  cut.inputDims.push_back(*dim);
  cut.dims[op->getResult(0)] = loop;
  return cut;
}

std::optional<unsigned>
Cut::findWantedDim(Operation *op, const DenseMap<Operation *, Cut> &cuts) {
  FollowingDim wanted;
  for (OpOperand &use : op->getUses()) {
    auto user = cuts.find(use.getOwner());
    if (user == cuts.end() ||
        use.getOperandNumber() >= user->second.inputDims.size())
      return std::nullopt;
    FollowingDim dim = user->second.inputDims[use.getOperandNumber()];
    if (!dim || (wanted && wanted != dim))
      return std::nullopt;
    wanted = dim;
  }
  return wanted;
}

int64_t Cut::countShares(Operation *op) const {
  int64_t shares = 0;
  for (auto [tensor, dim] : dims)
    shares = std::gcd(shares, getExtent(tensor, dim));
  for (auto [input, dim] : llvm::zip(op->getOperands(), inputDims))
    if (dim)
      shares = std::gcd(shares, getExtent(input, *dim));
  return shares;
}
