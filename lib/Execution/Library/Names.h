//===- Names.h - The symbols of a library, as C spells them -----*- C++ -*-===//

#ifndef EXG_EXECUTION_LIBRARY_NAMES_H
#define EXG_EXECUTION_LIBRARY_NAMES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::exg {

bool isCIdentifier(StringRef name);

/// Puts a prefix of the user's in place of `exg`, so that several libraries
/// link together, and makes the names of graphs identifiers.
class Names {
public:
  explicit Names(StringRef prefix) : prefix(prefix) {}

  /// Returns the name of `symbol`, which starts with `exg_`. No two are equal,
  /// not even as macros.
  StringRef get(const Twine &symbol);
  std::string getMacro(const Twine &symbol) { return get(symbol).upper(); }

private:
  std::string prefix;
  llvm::StringMap<std::string> names;
  llvm::StringSet<> macros;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_LIBRARY_NAMES_H
