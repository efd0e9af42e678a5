//===- Draft.h - Buffers that share nothing ---------------------*- C++ -*-===//
//
// The first step of bufferization needs no analysis. Whatever writes gets a new
// buffer, and a copy of the old contents if it needs them, so no buffer changes
// once a tensor stands for it. Branches and loops get one buffer for each value
// that they pass on. This *draft* is correct as it is; the later steps remove
// its copies.
//
// What the function already did on buffers is called *the user's*. Those
// allocations stay where they are.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_DRAFT_H
#define EXG_TRANSFORMS_BUFFERIZE_DRAFT_H

#include "Transforms/Bufferize/Boundary.h"
#include "Transforms/Bufferize/Globals.h"
#include "Transforms/Bufferize/Summary.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::exg {

/// What the ops of a draft do not tell.
struct DraftNotes {
  /// The allocations and views that the function had before.
  DenseSet<Operation *> userOps;
  /// The allocations that can be made anywhere; see Floating.h.
  DenseSet<Operation *> floating;
  /// The buffers of unknown origin that no alias can change, and whether they
  /// may be written.
  DenseMap<Value, bool> exclusive;
  /// Pairs of a destination and an input that its op reads only at the element
  /// being written.
  DenseSet<std::pair<Value, Value>> elementwise;
  /// Pairs of an op's destination and the new buffer that it writes instead.
  SmallVector<std::pair<Value, Value>> destinations;
  /// The ops on tensors that others came from.
  DenseMap<Operation *, OperationName> origins;
  /// The buffers that the probes saw, by the probes' `id`.
  DenseMap<int64_t, std::pair<Value, Operation *>> probes;
};

/// Builds an op that reports the buffer of `tensor`, and the op around itself,
/// in `DraftNotes::probes`.
void buildProbe(OpBuilder &builder, Value tensor, int64_t id);
bool isProbe(Operation *op);

/// Whether `op`, which stays on tensors, may give its operands to later ops.
bool mayPassTensorsOn(Operation *op);

/// What the drafts of a module share.
struct DraftContext {
  const BufferizePassOptions &options;
  const Summaries &summaries;
  Globals &globals;
  /// Names a private version of a function that takes its operands in the
  /// memory spaces of some types, or else the function itself.
  function_ref<FailureOr<StringAttr>(StringAttr, TypeRange)> findVersion;
};

/// Replaces the tensors of `function`, which has one block, by buffers. Each
/// result is returned in a new buffer or in its output, and the function's type
/// is not yet updated.
FailureOr<DraftNotes> draftBuffers(FunctionOpInterface function,
                                   const Boundary &boundary,
                                   const DraftContext &context);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_DRAFT_H
