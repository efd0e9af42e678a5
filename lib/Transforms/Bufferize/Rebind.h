//===- Rebind.h - Passing buffers instead of contents -----------*- C++ -*-===//
//
// Two buffers that cannot be merged may still spare their copy, by changing
// which storage their names refer to.
//
// In a *trade*, source and target exchange their storage. So a loop that reads
// `a`, writes `b` and copies `b` to `a` swaps the two instead. The buffers that
// trades connect form a *rotation*. At most one of them is a result or a
// variable, which others expect in its own storage: the *anchor*.
//
// In a *loan*, the target, the *borrower*, refers to the storage of the source,
// the *lender*, until it is next overwritten. So the arm of a branch can pass
// on an input without copying it.
//
//===----------------------------------------------------------------------===//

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
