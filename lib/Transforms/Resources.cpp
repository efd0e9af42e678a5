//===- Resources.cpp - Freeing weights that are no longer needed ----------===//

#include "Transforms/Resources.h"

#include "exg/IR/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/SetOperations.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

using namespace mlir;
using namespace mlir::exg;

using BlobEntry = DialectResourceBlobManager::BlobEntry;

static thread_local ResourceCollector *activeCollector = nullptr;

ResourceCollector::ResourceCollector(ModuleOp module, ContextUse use)
    : module(module), use(use), activation(activeCollector, this) {
  if (use == ContextUse::Shared)
    borrowed = findUsed();
}

ResourceCollector::Resources ResourceCollector::findUsed() const {
  Resources used;
  AttrTypeWalker walker;
  walker.addWalk([&](DenseResourceElementsAttr resource) {
    used.insert(resource.getRawHandle().getResource());
  });
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    walker.walk(op->getAttrDictionary());
    if (!isa<KernelOp>(op))
      return WalkResult::advance();
    // Kernels hold most ops, and building their dictionaries is slow.
    op->walk(
        [&](arith::ConstantOp constant) { walker.walk(constant.getValue()); });
    return WalkResult::skip();
  });
  return used;
}

void ResourceCollector::collect() {
  droppedBytes = 0;
  if (use == ContextUse::Exclusive) {
    DenseResourceElementsHandle::getManagerInterface(module.getContext())
        .getBlobManager()
        .getBlobMap([&](const llvm::StringMap<BlobEntry> &all) {
          for (const auto &entry : all)
            owned.insert(const_cast<BlobEntry *>(&entry.getValue()));
        });
  }
  Resources used = findUsed();
  for (BlobEntry *entry : llvm::set_difference(owned, used))
    entry->setBlob({});
  owned = llvm::set_difference(used, borrowed);
#ifdef __GLIBC__
  // The next blob is too large for the holes that these leave in the heap.
  malloc_trim(0);
#endif
}

void ResourceCollector::noteDropped(ModuleOp module, int64_t bytes) {
  // Collecting walks the module.
  constexpr int64_t kWorthCollecting = 16 << 20;
  if (!activeCollector || activeCollector->module != module)
    return;
  activeCollector->droppedBytes += bytes;
  if (activeCollector->droppedBytes >= kWorthCollecting)
    activeCollector->collect();
}
