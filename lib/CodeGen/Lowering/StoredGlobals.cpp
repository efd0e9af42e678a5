//===- StoredGlobals.cpp - Constants and variables as two blobs -----------===//

#include "CodeGen/Lowering/StoredGlobals.h"

#include "Analysis/Constants.h"
#include "Analysis/Plan/Storage.h"
#include "CodeGen/Lowering/Seals.h"
#include "CodeGen/Lowering/Symbols.h"
#include "IR/Sizes.h"
#include "Transforms/Resources.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/xxhash.h"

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

static bool isAllZeros(ElementsAttr value) {
  auto splat = dyn_cast<SplatElementsAttr>(value);
  return splat && llvm::none_of(splat.getRawData(), llvm::identity());
}

/// Moves the globals of `storage` into the zeros of `image`, from `start` on.
static void moveGlobals(const Storage &storage, Leading base, int64_t start,
                        MutableArrayRef<char> image, StoredGlobals &globals) {
  for (auto [global, offset] : storage.offsets) {
    globals.places[global.getSymNameAttr()] = {base, start + offset};
    SmallVector<char> scratch;
    if (auto value = dyn_cast<ElementsAttr>(global.getInitialValueAttr());
        value && !isAllZeros(value))
      llvm::copy(getBytes(value, scratch), image.begin() + start + offset);
    auto module = global->getParentOfType<ModuleOp>();
    int64_t bytes = getByteSize(global.getType());
    global.erase();
    ResourceCollector::noteDropped(module, bytes);
  }
}

static void defineBlob(ModuleOp module, StringRef name, int64_t bytes,
                       function_ref<void(MutableArrayRef<char>)> fill) {
  int64_t size = std::max<int64_t>(bytes, 1);
  Type byte = Builder(module).getI8Type();
  defineConstant(module, name, LLVM::LLVMArrayType::get(byte, size),
                 createResource(RankedTensorType::get(size, byte), name, fill,
                                kStorageAlignment),
                 LLVM::Linkage::External)
      .setAlignment(kStorageAlignment);
}

static void defineConstants(ModuleOp module, StoredGlobals &globals) {
  Storage storage(module, Storage::Kind::Constants);
  globals.constantBytes = getSealedConstantBytes(storage.size);
  defineBlob(module, kConstantsName, globals.constantBytes,
             [&](MutableArrayRef<char> image) {
               moveGlobals(storage, kConstants,
                           globals.constantBytes - storage.size, image,
                           globals);
               if (storage.size == 0)
                 return;
               globals.constantsSeal =
                   llvm::xxh3_64bits(StringRef(image.data(), image.size()));
               std::memcpy(&image[kConstantsSealOffset], &globals.constantsSeal,
                           kSealBytes);
             });
}

static void defineVariables(ModuleOp module, StoredGlobals &globals) {
  Storage storage(module, Storage::Kind::Variables);
  std::string layout;
  for (auto [global, offset] : storage.offsets)
    llvm::raw_string_ostream(layout)
        << global.getSymNameAttr() << global.getType() << offset;
  globals.variablesSeal = llvm::xxh3_64bits(layout);
  globals.variableBytes = getSealedVariableBytes(storage.size);
  defineBlob(module, kInitialVariablesName, globals.variableBytes,
             [&](MutableArrayRef<char> image) {
               moveGlobals(storage, kVariables, 0, image, globals);
               if (storage.size != 0)
                 std::memcpy(image.end() - kSealBytes, &globals.variablesSeal,
                             kSealBytes);
             });
}

StoredGlobals StoredGlobals::define(ModuleOp module) {
  StoredGlobals globals;
  defineConstants(module, globals);
  defineVariables(module, globals);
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
