//===- Copies.h - Copies and their reasons ----------------------*- C++ -*-===//
//
// Each copy of a draft has a *purpose*, which says why it was made. If it
// cannot be removed, it also gets an *obstacle*, which says what would go wrong
// without it. The two make up the reason that the user reads.
//
// A *handover* copies a whole tensor to where it is expected, such as the
// buffer of a loop's carry. Handovers at one terminator must act at once, as
// when two carries swap, so each goes by way of a temporary: a *relay*.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_COPIES_H
#define EXG_TRANSFORMS_BUFFERIZE_COPIES_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::exg {

/// Why a draft makes a copy.
enum class CopyPurpose {
  /// An op gets its own destination to update.
  Update,
  /// A callee gets its own argument to overwrite.
  Donation,
  /// A view gets its own dense buffer.
  Slice,
  /// A value read from memory that may change gets its own buffer.
  Snapshot,
  /// An op puts a tensor into another.
  Placement,
  /// A buffer is wanted in another layout or memory space.
  Conversion,
  /// What an op that stays on tensors takes or gives is kept apart.
  Unknown,

  // The rest hand a whole tensor over to the buffer where it is expected.
  Store,
  LoopEntry,
  BackEdge,
  Branch,
  Jump,
  Result,
  /// The first half of a handover that goes by way of a temporary, so that
  /// several act at once.
  Relay,
};

inline bool isHandover(CopyPurpose purpose) {
  return purpose >= CopyPurpose::Store;
}

/// A box of a buffer that a copy leaves out, since it is about to be replaced.
struct Hole {
  ArrayRef<int64_t> offsets;
  ArrayRef<int64_t> sizes;
};

/// A copy that may yet be removed. It is marked by attributes, which survive if
/// another dialect clones the region around it.
class DraftCopy {
public:
  static void build(OpBuilder &builder, Location loc, Value source,
                    Value target, CopyPurpose purpose,
                    std::optional<Hole> hole = std::nullopt);
  /// Returns nothing unless `op` was made by `build`.
  static std::optional<DraftCopy> get(Operation *op);

  CopyPurpose getPurpose() const;
  std::optional<Hole> getHole() const;
  /// Estimates the bytes that it moves.
  uint64_t getCost() const;

  /// Replaces it by final copies. `obstacle` says why it could not be removed.
  void finish(StringRef obstacle);

private:
  explicit DraftCopy(memref::CopyOp op) : op(op) {}

  memref::CopyOp op;
};

/// Builds an `exg.copy` in a graph. In other functions, which are to stay free
/// of exg ops, it is a `memref.copy` with the reason in its location.
void buildCopy(OpBuilder &builder, Location loc, Value source, Value target,
               StringRef reason);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_COPIES_H
