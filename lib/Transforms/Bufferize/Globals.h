//===- Globals.h - Constants and variables as buffers -----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_GLOBALS_H
#define EXG_TRANSFORMS_BUFFERIZE_GLOBALS_H

#include "exg/IR/Ops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::exg {

void replaceByGlobal(RewriterBase &rewriter, VariableOp op);

/// The globals of a module, which all its functions share.
class Globals {
public:
  explicit Globals(ModuleOp module) : symbols(module) {}

  memref::GlobalOp lookup(StringAttr name) const {
    return symbols.lookup<memref::GlobalOp>(name);
  }
  /// Returns the global that `buffer` is a view of, or null.
  memref::GlobalOp findRoot(Value buffer) const;
  /// Returns a constant global of `type` that holds `value`.
  memref::GlobalOp getConstant(ElementsAttr value, MemRefType type,
                               uint64_t alignment, Operation *user);
  /// Puts the new symbol `op` ahead of `next`, under a name of its own.
  StringAttr insert(Operation *op, Operation *next) {
    return symbols.insert(op, next->getIterator());
  }

private:
  SymbolTable symbols;
  DenseMap<Attribute, memref::GlobalOp> constants;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_GLOBALS_H
