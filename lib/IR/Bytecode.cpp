//===- Bytecode.cpp - The version of the dialect's bytecode ---------------===//
//
// When what an op stores changes, raise the version, migrate older files in
// `upgradeFromVersion`, and add a file of the new version to test/Inputs.
//
//===----------------------------------------------------------------------===//

#include "IR/Bytecode.h"

using namespace mlir;
using namespace mlir::exg;

static constexpr uint64_t kVersion = 1;

void ExgBytecodeInterface::writeVersion(DialectBytecodeWriter &writer) const {
  writer.writeVarInt(kVersion);
}

std::unique_ptr<DialectVersion>
ExgBytecodeInterface::readVersion(DialectBytecodeReader &reader) const {
  uint64_t version = 0;
  if (failed(reader.readVarInt(version)))
    return nullptr;
  if (version <= kVersion)
    return std::make_unique<DialectVersion>();
  reader.emitError() << "the file has version " << version
                     << " of exg's bytecode, and this release reads up to "
                     << kVersion << "; use a newer release";
  return nullptr;
}
