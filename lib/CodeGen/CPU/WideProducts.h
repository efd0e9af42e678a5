//===- WideProducts.h - The middle of a product of 32-bit lanes -*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_WIDEPRODUCTS_H
#define EXG_CODEGEN_CPU_WIDEPRODUCTS_H

#include "Target/Target.h"

namespace mlir::exg {

/// Rewrites each `trunc((extend(a) * extend(b) + c) >> k)` on vectors in
/// `kernel` for targets that have no good way to widen a vector.
void rewriteWideProducts(Operation *kernel, const TargetDescription &target);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_WIDEPRODUCTS_H
