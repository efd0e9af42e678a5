//===- Resources.h - Freeing weights that are no longer needed --*- C++ -*-===//

#ifndef EXG_TRANSFORMS_RESOURCES_H
#define EXG_TRANSFORMS_RESOURCES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::exg {

/// Whether a module's context also serves others, which may use its weights.
enum class ContextUse : uint8_t { Shared, Exclusive };

/// A context keeps every resource until its own end, so each rewrite of the
/// weights would add their size. This frees those that a module has left
/// behind. Only whoever owns the module knows that no clone needs them, so a
/// pass never makes a collector, but reports to that of its thread.
class ResourceCollector {
public:
  ResourceCollector(ModuleOp module, ContextUse use);

  void collect();

  /// Tells the collector of `module`, if it has one, that it may no longer need
  /// `bytes` of weights. Every resource that it will need must be in the IR.
  static void noteDropped(ModuleOp module, int64_t bytes);

private:
  using Resources = DenseSet<DialectResourceBlobManager::BlobEntry *>;
  Resources findUsed() const;

  ModuleOp module;
  ContextUse use;
  Resources borrowed, owned;
  int64_t droppedBytes = 0;
  llvm::SaveAndRestore<ResourceCollector *> activation;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_RESOURCES_H
