//===- Conflicts.h - Why two buffers cannot be one --------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_CONFLICTS_H
#define EXG_TRANSFORMS_BUFFERIZE_CONFLICTS_H

#include "Transforms/Bufferize/Reach.h"

namespace mlir::exg {

/// A write to one buffer that would destroy what is wanted of another.
struct Conflict {
  std::string describe(const Model &model) const;

  Access *write;
  Reach victim;
};

/// Asks whether two buffers interfere, if one of them lies in `extent` of the
/// other. Their accesses must be described accordingly.
///
/// This is Chaitin's test for registers, on regions: neither may be written
/// where the other is live, except by a copy that the merge would make idle.
class Interference {
public:
  enum class Copies { Vanish, Stay };

  Interference(const Model &model, Buffer &inner, Buffer &outer,
               const BufferPart &extent, Copies copies)
      : model(model), inner(inner), outer(outer), extent(extent),
        copies(copies) {}

  /// Returns the first conflict of a write to `written`, which is one of the
  /// two, at `from` or later.
  std::optional<Conflict> findConflict(Buffer &written, Time from = 0) const;

  /// Returns the first op that could change `outer` by some hidden alias while
  /// `inner` is live.
  std::optional<Conflict> findHiddenConflict() const;

  /// Whether `write` belongs to a copy that the merge would remove.
  bool isIdle(const Access &write) const;

private:
  Reach findVictim(Access &write, Buffer &other) const;

  const Model &model;
  Buffer &inner, &outer;
  const BufferPart &extent;
  Copies copies;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_CONFLICTS_H
