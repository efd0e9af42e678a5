//===- StackMeter.h - The stack that machine code needs ---------*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_STACKMETER_H
#define EXG_EXECUTION_PROGRAM_STACKMETER_H

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"
#include <memory>

namespace mlir::exg {

/// Only the back end knows the size of a frame, and tells it as a warning. This
/// asks for all of those.
class StackMeter {
public:
  /// `module` must be optimized, and is then to be compiled.
  void watch(llvm::Module &module);

  /// Returns the most bytes of any entry point, with those of its callees that
  /// the module defines.
  int64_t getBytes() const;

private:
  struct Function {
    int64_t frameBytes = 0;
    llvm::SmallVector<std::string, 0> callees;
  };
  using Functions = llvm::StringMap<Function>;

  std::shared_ptr<Functions> functions = std::make_shared<Functions>();
  /// What a call pushes, and what a leaf may use below its frame.
  int64_t callBytes = 0, redZoneBytes = 0;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_STACKMETER_H
