//===- Storage.cpp - Where constants and variables lie --------------------===//

#include "Analysis/Plan/Storage.h"

#include "IR/Sizes.h"

using namespace mlir;

exg::Storage::Storage(ModuleOp module, Kind kind) {
  for (auto global : module.getOps<memref::GlobalOp>()) {
    if (global.getConstant() != (kind == Kind::Constants) ||
        !hasByteSize(global.getType()))
      continue;
    int64_t bytes = getByteSize(global.getType());
    int64_t offset = llvm::alignTo(size, getAlignment(bytes));
    offsets[global] = offset;
    size = offset + bytes;
  }
}
