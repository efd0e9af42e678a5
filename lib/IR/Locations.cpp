//===- Locations.cpp - Locations as short text ----------------------------===//

#include "IR/Locations.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

std::string exg::describeLocation(Location loc) {
  if (auto file = loc->findInstanceOf<FileLineColLoc>())
    return llvm::formatv("{0}:{1}:{2}", file.getFilename().getValue(),
                         file.getLine(), file.getColumn());
  if (auto name = loc->findInstanceOf<NameLoc>())
    return name.getName().str();
  return "<unknown>";
}
