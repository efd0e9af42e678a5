//===- Locations.h - Locations as short text --------------------*- C++ -*-===//

#ifndef EXG_IR_LOCATIONS_H
#define EXG_IR_LOCATIONS_H

#include "mlir/IR/OperationSupport.h"

namespace mlir::exg {

/// Returns `loc` as "file:line:column", or as its name, for reports and
/// run-time messages.
std::string describeLocation(Location loc);

/// Returns "'name' at location".
std::string describeOp(OperationName name, Location loc);

/// Returns the outermost name in `loc` that a model gave, or nothing.
StringRef getLocationName(Location loc);

} // namespace mlir::exg

#endif // EXG_IR_LOCATIONS_H
