//===- Locations.cpp - Locations as short text ----------------------------===//

#include "IR/Locations.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/OperationSupport.h"
#include "mlir/IR/Visitors.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

std::string exg::describeLocation(Location loc) {
  if (auto file = loc->findInstanceOf<FileLineColLoc>())
    return llvm::formatv("{0}:{1}:{2}", file.getFilename().getValue(),
                         file.getLine(), file.getColumn());
  if (StringRef given = getLocationName(loc); !given.empty())
    return given.str();
  if (auto name = loc->findInstanceOf<NameLoc>())
    return name.getName().str();
  return "<unknown>";
}

std::string exg::describeOp(OperationName name, Location loc) {
  return ("'" + name.getStringRef() + "' at " + describeLocation(loc)).str();
}

StringRef exg::getLocationName(Location loc) {
  StringRef found;
  loc->walk([&](Location nested) {
    // An expansion puts the name of the op that it replaces around a location.
    auto name = dyn_cast<NameLoc>(nested);
    if (name &&
        !RegisteredOperationName::lookup(name.getName(), loc.getContext()))
      found = name.getName();
    return WalkResult(success(found.empty()));
  });
  return found;
}
