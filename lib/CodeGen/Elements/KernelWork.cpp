//===- KernelWork.cpp - What a kernel loads and computes ------------------===//

#include "CodeGen/Elements/KernelWork.h"

#include "CodeGen/Elements/ElementEmitter.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::exg;

KernelWork::KernelWork(KernelOp kernel, const KernelSpace &space)
    : space(space) {
  for (const TensorAccess &access : space.accesses) {
    widestElementBytes =
        std::max(widestElementBytes,
                 getElementBytes(getElementTypeOrSelf(access.tensor)));
    hasFloats |= getElementTypeOrSelf(access.tensor).isFloat();
    if (auto input = dyn_cast<BlockArgument>(access.tensor))
      memoryAccesses.push_back(
          {kernel.getInputs()[input.getArgNumber()], access.map});
    else if (auto generic = access.tensor.getDefiningOp<linalg::GenericOp>())
      isVectorizable &= ElementEmitter::isVectorizable(generic);
  }
  for (Value output : kernel.getOutputs())
    memoryAccesses.push_back({output, space.resultAccess});
}

double KernelWork::countTrips(const TensorAccess &access) const {
  double trips = 1;
  for (int64_t extent :
       ArrayRef(space.extents).take_front(access.map.getNumDims()))
    trips *= extent;
  return trips;
}

double KernelWork::countOperations(double mathCost) const {
  double operations = 0;
  for (const TensorAccess &access : space.accesses) {
    auto op = access.tensor.getDefiningOp<linalg::GenericOp>();
    if (!op)
      continue;
    double trips = countTrips(access);
    if (op == space.reduction)
      for (int64_t extent :
           ArrayRef(space.extents).drop_front(space.numParallelDims))
        trips *= extent;
    for (Operation &step : op.getBody()->without_terminator())
      operations +=
          trips * (isa<math::MathDialect>(step.getDialect()) ? mathCost : 1);
  }
  return operations;
}

double KernelWork::countInstructions() const {
  constexpr double kMathFunctionCost = 16;
  double instructions = countOperations(kMathFunctionCost);
  for (const TensorAccess &access : memoryAccesses)
    instructions += countTrips(access);
  return instructions;
}

int64_t exg::getStride(const TensorAccess &access, unsigned dim) {
  SmallVector<int64_t> strides =
      cast<MemRefType>(access.tensor.getType()).getStridesAndOffset().first;
  // An open stride is far, which is all that matters of it.
  constexpr int64_t kFar = 1 << 20;
  llvm::replace(strides, ShapedType::kDynamic, kFar);
  SmallVector<int64_t> point(access.map.getNumDims(), 0);
  int64_t origin = linearize(access.map.compose(point), strides);
  point[dim] = 1;
  return linearize(access.map.compose(point), strides) - origin;
}
