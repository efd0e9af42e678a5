//===- StackMeter.cpp - The stack that machine code needs -----------------===//

#include "Execution/Program/StackMeter.h"

#include "CodeGen/Lowering/Symbols.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace mlir::exg;

namespace {
struct FrameListener : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo &info) override {
    auto *frame = llvm::dyn_cast<llvm::DiagnosticInfoStackSize>(&info);
    if (frame)
      record(frame->getFunction().getName(), frame->getStackSize());
    return frame != nullptr;
  }

  std::function<void(llvm::StringRef, int64_t)> record;
};
} // namespace

void StackMeter::watch(llvm::Module &module) {
  if (module.getTargetTriple().isX86()) {
    callBytes = 8;
    redZoneBytes = 128;
  }
  for (llvm::Function &function : module) {
    function.addFnAttr("warn-stack-size", "0");
    Function &own = (*functions)[function.getName()];
    // A task that is passed on may run on this thread too.
    for (llvm::Instruction &op : llvm::instructions(function))
      for (llvm::Value *operand : op.operands())
        if (llvm::isa<llvm::Function>(operand))
          own.callees.push_back(operand->getName().str());
  }
  auto listener = std::make_unique<FrameListener>();
  listener->record = [all = functions](llvm::StringRef name, int64_t bytes) {
    (*all)[name].frameBytes = bytes;
  };
  module.getContext().setDiagnosticHandler(std::move(listener));
}

int64_t StackMeter::getBytes() const {
  llvm::StringMap<int64_t> depths;
  std::function<int64_t(llvm::StringRef)> measure = [&](llvm::StringRef name) {
    if (auto [known, isNew] = depths.try_emplace(name); !isNew)
      return known->second;
    const Function &function = functions->at(name);
    int64_t below = redZoneBytes;
    for (llvm::StringRef callee : function.callees)
      below = std::max(below, measure(callee));
    return depths[name] = callBytes + function.frameBytes + below;
  };
  int64_t most = 0;
  for (llvm::StringRef name : functions->keys())
    if (!name.starts_with(kPackedPrefix))
      most = std::max(most, measure(name));
  return most;
}
