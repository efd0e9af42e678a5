//===- Seals.h - Telling the right storage from any other -------*- C++ -*-===//
//
// An entry point only gets the addresses of its constants and variables. So
// each of the two has a *seal*, a word that the code compares before it starts.
//
// The constants begin with a hash of their contents, which even a file that is
// too short has room for. The variables end with a hash of their layout. A call
// *breaks* that seal, by inverting it, before it writes a variable, and
// restores it when it succeeds. So a broken seal means variables that are half
// updated.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_LOWERING_SEALS_H
#define EXG_CODEGEN_LOWERING_SEALS_H

#include "Analysis/Calls.h"
#include "IR/Sizes.h"

namespace mlir::exg {

constexpr int64_t kSealBytes = sizeof(uint64_t);
/// Padding and then the seal, so that the constants stay aligned.
constexpr int64_t kConstantsHeaderBytes = kStorageAlignment;
constexpr int64_t kConstantsSealOffset = kConstantsHeaderBytes - kSealBytes;

/// These take the bytes of the contents. Without any, there is no seal.
inline int64_t getSealedConstantBytes(int64_t bytes) {
  return bytes == 0 ? 0 : kConstantsHeaderBytes + bytes;
}
inline int64_t getSealedVariableBytes(int64_t bytes) {
  return bytes == 0 ? 0 : llvm::alignTo(bytes, kSealBytes) + kSealBytes;
}

/// Marks the ops that may write a variable, and the entry points that reach
/// one. The marks survive outlining, and lowering takes them off.
void markSealBreakers(ModuleOp module, const Calls &calls);
bool breaksSeal(Operation *op);
/// Returns whether `op` had the mark.
bool takeSealMark(Operation *op);

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_SEALS_H
