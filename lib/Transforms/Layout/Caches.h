//===- Caches.h - Products that read a variable that grows ------*- C++ -*-===//
//
// A *cache* is the part in use of a variable that grows. A call that brings one
// row reads each of its elements once, so any pass over it that prepares the
// product would take as long as the product itself.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_LAYOUT_CACHES_H
#define EXG_TRANSFORMS_LAYOUT_CACHES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::exg {

/// Whether `tensor` is a view of a cache.
bool isCache(Value tensor);

/// If `op` is a product of a cache that has been scaled or masked, makes it do
/// that to each element as it reads it.
void adjustCacheInProduct(linalg::GenericOp op);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_CACHES_H
