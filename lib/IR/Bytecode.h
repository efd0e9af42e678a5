//===- Bytecode.h - The version of the dialect's bytecode -------*- C++ -*-===//

#ifndef EXG_IR_BYTECODE_H
#define EXG_IR_BYTECODE_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace mlir::exg {

struct ExgBytecodeInterface final : BytecodeDialectInterface {
  explicit ExgBytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const override;
  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const override;
};

} // namespace mlir::exg

#endif // EXG_IR_BYTECODE_H
