//===- StoredGlobals.cpp - Constants and variables as two blobs -----------===//

#include "Conversion/Lowering/StoredGlobals.h"

#include "Analysis/Constants.h"
#include "Conversion/Lowering/Symbols.h"
#include "IR/Sizes.h"
#include "Transforms/Plan/Storage.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::exg;

LLVM::GlobalOp exg::defineConstant(ModuleOp module, const Twine &name,
                                   Type type, Attribute value,
                                   LLVM::Linkage linkage) {
  OpBuilder builder = OpBuilder::atBlockBegin(module.getBody());
  return LLVM::GlobalOp::create(builder, module.getLoc(), type,
                                /*isConstant=*/true, linkage, name.str(),
                                value);
}

LLVM::GlobalOp exg::defineString(ModuleOp module, const Twine &name,
                                 StringRef text) {
  Builder builder(module);
  std::string terminated = text.str() + '\0';
  return defineConstant(
      module, name,
      LLVM::LLVMArrayType::get(builder.getI8Type(), terminated.size()),
      builder.getStringAttr(terminated), LLVM::Linkage::Private);
}

void exg::defineSize(ModuleOp module, const Twine &name, int64_t bytes) {
  IntegerAttr value = Builder(module).getI64IntegerAttr(bytes);
  defineConstant(module, name, value.getType(), value, LLVM::Linkage::External);
}

/// Returns the size of the blob.
static int64_t defineBlob(ModuleOp module, Storage::Kind kind, Leading base,
                          StringRef name, StoredGlobals &globals) {
  Storage storage(module, kind);
  auto fill = [&](MutableArrayRef<char> image) {
    for (auto [global, offset] : storage.offsets) {
      globals.places[global.getSymNameAttr()] = {base, offset};
      SmallVector<char> scratch;
      if (auto value = dyn_cast<ElementsAttr>(global.getInitialValueAttr()))
        llvm::copy(getBytes(value, scratch), image.begin() + offset);
      global.erase();
    }
  };
  int64_t size = std::max<int64_t>(storage.size, 1);
  Type byte = Builder(module).getI8Type();
  defineConstant(module, name, LLVM::LLVMArrayType::get(byte, size),
                 createResource(RankedTensorType::get(size, byte), name, fill,
                                kStorageAlignment),
                 LLVM::Linkage::External)
      .setAlignment(kStorageAlignment);
  return storage.size;
}

StoredGlobals StoredGlobals::define(ModuleOp module) {
  StoredGlobals globals;
  globals.constantBytes = defineBlob(module, Storage::Kind::Constants,
                                     kConstants, kConstantsName, globals);
  globals.variableBytes =
      defineBlob(module, Storage::Kind::Variables, kVariables,
                 kInitialVariablesName, globals);
  defineSize(module, kConstantsBytesName, globals.constantBytes);
  defineSize(module, kVariablesBytesName, globals.variableBytes);
  return globals;
}

AsmResourceBlob exg::takeBlob(ModuleOp module, StringRef name) {
  auto global = module.lookupSymbol<LLVM::GlobalOp>(name);
  DenseResourceElementsHandle handle =
      cast<DenseResourceElementsAttr>(global.getValueAttr()).getRawHandle();
  global.erase();
  return std::exchange(*handle.getBlob(), {});
}
