//===- TraitNames.cpp - GCC's code with an MLIR that Clang built ----------===//
//
// MLIR tells traits apart by the compiler's spelling of their types:
//
//   Clang: T<Empty>
//   GCC:   T<mlir::TypeID::get<T>()::Empty>
//
// So code from GCC would see no trait on upstream's ops, nor upstream any on
// ours. The linker sends each name here first, to be spelled as Clang does.
//
//===----------------------------------------------------------------------===//

#include "mlir/Support/TypeID.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/Twine.h"

#include <mutex>

using namespace mlir;

namespace mlir::exg {
TypeID registerName(StringRef name) asm("__real_" EXG_REGISTER_NAME);
TypeID registerClangName(StringRef name) asm("__wrap_" EXG_REGISTER_NAME);
} // namespace mlir::exg

TypeID exg::registerClangName(StringRef name) {
  auto [trait, argument] = name.split("<mlir::TypeID::get<");
  if (argument.empty())
    return registerName(name);
  // MLIR keeps only a reference to the name.
  static std::mutex mutex;
  static auto *names = new llvm::StringSet<>;
  std::scoped_lock lock(mutex);
  return registerName(names->insert((trait + "<Empty>").str()).first->getKey());
}
