//===- LinkedCode.cpp - An object file, loaded into this process ----------===//

#include "Execution/JIT/LinkedCode.h"

#include "Runtime/Launcher.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace mlir::exg;

namespace orc = llvm::orc;

/// The process has these functions, but does not export them.
static orc::SymbolMap listLauncher(const orc::LLJIT &linker) {
  orc::SymbolMap symbols;
  auto define = [&](StringRef name, auto *function) {
    symbols[linker.mangleAndIntern(name)] = orc::ExecutorSymbolDef::fromPtr(
        function, llvm::JITSymbolFlags::Exported);
  };
  define("exgDeviceBegin", exgDeviceBegin);
  define("exgDeviceLaunch", exgDeviceLaunch);
  define("exgDeviceOpenIf", exgDeviceOpenIf);
  define("exgDeviceOpenWhile", exgDeviceOpenWhile);
  define("exgDeviceCloseRegion", exgDeviceCloseRegion);
  define("exgDeviceRead", exgDeviceRead);
  define("exgDeviceUpload", exgDeviceUpload);
  define("exgDeviceDownload", exgDeviceDownload);
  define("exgDeviceEnd", exgDeviceEnd);
  return symbols;
}

LinkedCode::LinkedCode() = default;
LinkedCode::~LinkedCode() = default;

llvm::Error LinkedCode::link(ArrayRef<char> object) {
  llvm::InitializeNativeTarget();
  // The code has no constructors to run.
  if (llvm::Error error = orc::LLJITBuilder()
                              .setPlatformSetUp(orc::setUpInactivePlatform)
                              .create()
                              .moveInto(linker))
    return error;
  if (llvm::Error error = linker->getMainJITDylib().define(
          orc::absoluteSymbols(listLauncher(*linker))))
    return error;
  return linker->addObjectFile(llvm::MemoryBuffer::getMemBuffer(
      {object.data(), object.size()}, "", /*RequiresNullTerminator=*/false));
}

llvm::Expected<void *> LinkedCode::lookUp(StringRef symbol) const {
  llvm::Expected<orc::ExecutorAddr> address = linker->lookup(symbol);
  if (!address)
    return address.takeError();
  return address->toPtr<void *>();
}
