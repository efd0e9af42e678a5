//===- KernelWork.cpp - What a kernel loads and computes ------------------===//

#include "CodeGen/Elements/KernelWork.h"

#include "CodeGen/Elements/ElementEmitter.h"
#include "IR/Inference.h"
#include "IR/Sizes.h"
#include "Transforms/Lanewise.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::exg;

KernelWork::KernelWork(KernelOp kernel, const KernelSpace &space)
    : space(space) {
  // A ring or a band counts as the tensor that it stands for.
  auto add = [&](Value buffer, Value tensor, AffineMap map) {
    bool isPart =
        kernel.getBand() &&
        cast<ShapedType>(buffer.getType()).getShape() != shapeOf(tensor);
    memoryAccesses.push_back({isPart ? tensor : buffer, map});
  };
  for (const TensorAccess &access : space.accesses) {
    widestElementBytes =
        std::max(widestElementBytes,
                 getElementBytes(getElementTypeOrSelf(access.tensor)));
    hasFloats |= getElementTypeOrSelf(access.tensor).isFloat();
    if (auto input = dyn_cast<BlockArgument>(access.tensor))
      add(kernel.getOperand(input.getArgNumber()), input, access.map);
    else if (auto generic = access.tensor.getDefiningOp<linalg::GenericOp>())
      isVectorizable &= hasLanewiseBody(generic);
  }
  for (auto [output, result] :
       llvm::zip(kernel.getOutputs(),
                 kernel.getBody()->getTerminator()->getOperands()))
    add(output, result, space.resultAccess);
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
  auto buffer = dyn_cast<MemRefType>(access.tensor.getType());
  SmallVector<int64_t> strides = buffer
                                     ? buffer.getStridesAndOffset().first
                                     : computeStrides(shapeOf(access.tensor));
  // An open stride is far, which is all that matters of it.
  constexpr int64_t kFar = 1 << 20;
  llvm::replace(strides, ShapedType::kDynamic, kFar);
  SmallVector<int64_t> point(access.map.getNumDims(), 0);
  int64_t origin = linearize(access.map.compose(point), strides);
  point[dim] = 1;
  return linearize(access.map.compose(point), strides) - origin;
}
