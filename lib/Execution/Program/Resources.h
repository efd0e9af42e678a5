//===- Resources.h - Freeing weights that are no longer needed --*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_RESOURCES_H
#define EXG_EXECUTION_PROGRAM_RESOURCES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::exg {

/// Whether a module's context also serves others, which may use its weights.
enum class ContextUse : uint8_t { Shared, Exclusive };

/// A context keeps every resource until its own end, so each rewrite of the
/// weights would add their size. This frees those that a module has left
/// behind.
class ResourceCollector {
public:
  ResourceCollector(ModuleOp module, ContextUse use);

  void collect();

private:
  using Resources = DenseSet<DialectResourceBlobManager::BlobEntry *>;
  Resources findUsed() const;

  ModuleOp module;
  ContextUse use;
  Resources borrowed, owned;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_RESOURCES_H
