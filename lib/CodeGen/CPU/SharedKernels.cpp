//===- SharedKernels.cpp - Making layers run the same code ----------------===//

#include "CodeGen/CPU/SharedKernels.h"

#include "Analysis/Fingerprint.h"
#include "Analysis/KernelSpace.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::exg;

/// Those of a reduction or a pad stay, since its loops are chosen by them.
static SmallVector<arith::ConstantOp> listPassableConstants(KernelOp kernel) {
  std::optional<KernelSpace> space = KernelSpace::get(kernel);
  if (!space)
    return {};
  auto shapesLoops = [&](Operation *user) {
    Operation *op = kernel.getBody()->findAncestorOpInBlock(*user);
    return op == space->reduction || !isa<linalg::GenericOp>(op);
  };
  return llvm::filter_to_vector(kernel.getBody()->getOps<arith::ConstantOp>(),
                                [&](arith::ConstantOp constant) {
                                  return constant.getType().isIntOrFloat() &&
                                         llvm::none_of(constant->getUsers(),
                                                       shapesLoops);
                                });
}

static Fingerprint getFingerprintWithoutConstants(KernelOp kernel) {
  SmallVector<arith::ConstantOp> constants = listPassableConstants(kernel);
  auto values = llvm::map_to_vector(constants, [](arith::ConstantOp constant) {
    return constant.getValue();
  });
  for (arith::ConstantOp constant : constants)
    constant.setValueAttr(Builder(kernel).getZeroAttr(constant.getType()));
  Fingerprint fingerprint = getFingerprint(kernel);
  for (auto [constant, value] : llvm::zip_equal(constants, values))
    constant.setValueAttr(value);
  return fingerprint;
}

static void pass(KernelOp kernel, arith::ConstantOp constant) {
  // The start of a band stays the last input.
  unsigned position = kernel.getInputs().size() - kernel.getBand().has_value();
  constant.replaceAllUsesWith(kernel.getBody()->insertArgument(
      position, constant.getType(), constant.getLoc()));
  constant->moveBefore(kernel);
  SmallVector<Value> inputs = kernel.getInputs();
  inputs.insert(inputs.begin() + position, constant);
  kernel.getInputsMutable().assign(inputs);
}

void exg::passDifferingConstants(GraphOp graph) {
  llvm::MapVector<Fingerprint, SmallVector<KernelOp>> groups;
  graph.walk([&](KernelOp kernel) {
    if (kernel.hasValueForm())
      groups[getFingerprintWithoutConstants(kernel)].push_back(kernel);
  });
  for (ArrayRef<KernelOp> kernels : llvm::make_second_range(groups)) {
    auto constants = llvm::map_to_vector(kernels, listPassableConstants);
    for (size_t role : llvm::seq(constants.front().size())) {
      if (llvm::all_equal(llvm::map_range(
              constants, [&](auto &own) { return own[role].getValue(); })))
        continue;
      for (auto [kernel, own] : llvm::zip_equal(kernels, constants))
        pass(kernel, own[role]);
    }
  }
}
