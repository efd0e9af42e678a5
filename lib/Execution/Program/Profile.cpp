//===- Profile.cpp - Where a program's time goes --------------------------===//

#include "Execution/Program/Profile.h"

#include "Analysis/KernelSpace.h"
#include "IR/Collectives.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

using namespace mlir;
using namespace mlir::exg;

std::string Profile::describe(KernelOp kernel) {
  Operation *collective = findCollective(kernel);
  std::optional<KernelSpace> space =
      collective ? KernelSpace::get(kernel, getCollectedTensors(collective))
                 : KernelSpace::get(kernel);
  if (!space)
    return "scalar loops";
  std::string description;
  llvm::raw_string_ostream os(description);
  auto texts =
      llvm::map_to_vector(space->exactExtents, [](const Extent &extent) {
        return extent.getConstant() ? extent.str() : "?";
      });
  ArrayRef<std::string> extents = texts;
  llvm::interleave(extents.take_front(space->numParallelDims), os, "x");
  if (space->numParallelDims == 0)
    os << "scalar";
  if (space->reduction)
    llvm::interleave(extents.drop_front(space->numParallelDims), os << " over ",
                     "x");
  if (kernel.getCopyReason())
    os << " copy";
  if (collective)
    os << " " << collective->getName().stripDialect();
  return description;
}

namespace {
struct Visitor : PassInstrumentation {
  Visitor(StringRef name, std::function<void(Operation *)> visit)
      : name(name), visit(std::move(visit)) {}

  void runBeforePass(Pass *pass, Operation *op) override {
    if (pass->getArgument() == name)
      visit(op);
  }

  StringRef name;
  std::function<void(Operation *)> visit;
};
} // namespace

void Profile::visitBefore(PassManager &pipeline, StringRef name,
                          std::function<void(Operation *)> visit) {
  pipeline.addInstrumentation(
      std::make_unique<Visitor>(name, std::move(visit)));
}
