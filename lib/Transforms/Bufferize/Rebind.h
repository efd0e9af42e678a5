//===- Rebind.h - Passing buffers instead of contents -----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_REBIND_H
#define EXG_TRANSFORMS_BUFFERIZE_REBIND_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

/// Lets the two buffers of `copy` exchange their storage, if its source is not
/// needed afterwards.
void tryTrade(Model &model, Copy &copy);

/// Lets the target of `copy` refer to the source, if neither changes while the
/// target is read. No buffers may be merged afterwards.
void tryBorrow(Model &model, Copy &copy);

/// Returns what the users of `buffer` would need of a slice that stood for it.
Layout getNeededLayout(const Buffer &buffer);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_REBIND_H
