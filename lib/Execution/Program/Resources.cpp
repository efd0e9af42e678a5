//===- Resources.cpp - Freeing weights that are no longer needed ----------===//

#include "Execution/Program/Resources.h"

#include "llvm/ADT/SetOperations.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

using namespace mlir;
using namespace mlir::exg;

using BlobEntry = DialectResourceBlobManager::BlobEntry;

ResourceCollector::ResourceCollector(ModuleOp module, ContextUse use)
    : module(module), use(use) {
  if (use == ContextUse::Shared)
    borrowed = findUsed();
}

ResourceCollector::Resources ResourceCollector::findUsed() const {
  Resources used;
  AttrTypeWalker walker;
  walker.addWalk([&](DenseResourceElementsAttr resource) {
    used.insert(resource.getRawHandle().getResource());
  });
  module->walk([&](Operation *op) { walker.walk(op->getAttrDictionary()); });
  return used;
}

void ResourceCollector::collect() {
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
