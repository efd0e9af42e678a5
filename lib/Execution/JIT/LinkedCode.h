//===- LinkedCode.h - An object file, loaded into this process --*- C++ -*-===//

#ifndef EXG_EXECUTION_JIT_LINKEDCODE_H
#define EXG_EXECUTION_JIT_LINKEDCODE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::exg {

/// The code may call the C library and the launcher.
class LinkedCode {
public:
  LinkedCode();
  ~LinkedCode();

  llvm::Error link(ArrayRef<char> object);
  llvm::Expected<void *> lookUp(StringRef symbol) const;

private:
  std::unique_ptr<llvm::orc::LLJIT> linker;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_JIT_LINKEDCODE_H
