//===- ObjectBlobs.cpp - Large arrays that bypass LLVM --------------------===//

#include "Execution/Library/ObjectBlobs.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Object/Wasm.h"

using namespace mlir;
using namespace mlir::exg;
using llvm::cantFail;
using llvm::object::ObjectFile;

void ObjectBlobs::hollow(ModuleOp lowered, StringRef name) {
  auto global = lowered.lookupSymbol<LLVM::GlobalOp>(name);
  blobs.emplace_back(
      name, cast<DenseResourceElementsAttr>(global.getValueAttr()).getData());
  global.setValueAttr(LLVM::ZeroAttr::get(lowered.getContext()));
  // Or LLVM would take the zeros at their word.
  global.setExternallyInitialized(true);
}

/// Returns the bytes of `file` from the symbol `name` to its section's end.
static StringRef findContents(const ObjectFile &file, StringRef name) {
  std::string spelling = ((file.isMachO() ? "_" : "") + name).str();
  for (const llvm::object::SymbolRef &symbol : file.symbols()) {
    if (cantFail(symbol.getName()) != spelling)
      continue;
    llvm::object::SectionRef section = *cantFail(symbol.getSection());
    if (auto *wasm = dyn_cast<llvm::object::WasmObjectFile>(&file)) {
      const auto &place = wasm->getWasmSymbol(symbol).Info.DataRef;
      return llvm::toStringRef(wasm->dataSegments()[place.Segment].Data.Content)
          .substr(place.Offset);
    }
    return cantFail(section.getContents())
        .substr(cantFail(symbol.getAddress()) - section.getAddress());
  }
  return {};
}

llvm::Error ObjectBlobs::fill(MutableArrayRef<char> object,
                              Names &names) const {
  auto file = ObjectFile::createObjectFile(
      {StringRef(object.data(), object.size()), "the object file"});
  if (!file)
    return file.takeError();
  for (auto [name, bytes] : blobs) {
    StringRef place = findContents(**file, names.get(name));
    if (place.size() < bytes.size())
      return llvm::createStringError("the object file has no room for " + name);
    llvm::copy(bytes, &object[place.data() - object.data()]);
  }
  return llvm::Error::success();
}
