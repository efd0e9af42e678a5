//===- Names.cpp - The symbols of a library, as C spells them -------------===//

#include "Execution/Library/Names.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

static bool isInIdentifiers(char letter) {
  return llvm::isAlnum(letter) || letter == '_';
}

bool exg::isCIdentifier(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name, isInIdentifiers);
}

StringRef Names::get(const Twine &symbol) {
  auto [entry, isNew] = names.try_emplace(symbol.str());
  std::string &name = entry->second;
  if (isNew) {
    name = (prefix + entry->first().drop_front(StringRef("exg").size())).str();
    std::replace_if(name.begin(), name.end(), std::not_fn(isInIdentifiers),
                    '_');
    while (!macros.insert(StringRef(name).upper()).second)
      name += '_';
  }
  return name;
}
