//===- Release.h - Freeing the buffers that travel --------------*- C++ -*-===//
//
// Which buffer a travelling value refers to is known only at run time. So each
// such value has a *flag*, which says whether its block owns the buffer. The
// two form a *claim*, and of all the claims to one buffer only one has its flag
// set.
//
// At the end of a block each claim goes to the first value that is passed on
// and has the same address. If there is none, the buffer is freed:
//
//   scf.for ... iter_args(%old, %owns = %false) {
//     %new = memref.alloc(%n)
//     ...
//     scf.if %owns { memref.dealloc %old }
//     scf.yield %new, %true
//
// A block keeps its claims while its regions run, and an entry block until its
// own region ends.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_DEALLOCATE_RELEASE_H
#define EXG_TRANSFORMS_DEALLOCATE_RELEASE_H

#include "Transforms/Deallocate/Ownership.h"

namespace mlir::exg {

/// Frees the travelling buffers of `function`, and makes sure that its new
/// results are. Its regions must be in the normal form of Blocks.h.
/// `ownership` is of no use afterwards.
LogicalResult releaseTravellers(FunctionOpInterface function,
                                const Ownership &ownership,
                                const Contract &contract);

/// Frees the allocation that `buffer` is a view of.
void buildDealloc(OpBuilder &builder, Value buffer);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_DEALLOCATE_RELEASE_H
