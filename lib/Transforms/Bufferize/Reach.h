//===- Reach.h - Which accesses see what a buffer holds ---------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_REACH_H
#define EXG_TRANSFORMS_BUFFERIZE_REACH_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

struct Reach {
  enum class Kind {
    None,
    Found,
    /// The contents are still there, and wanted, when the buffer's scope ends.
    Outlasts,
    /// The search took too long.
    Unknown,
  };
  explicit operator bool() const { return kind != Kind::None; }

  Kind kind = Kind::None;
  Access *access = nullptr;
};

/// Follows every path from the end of `start` until `footprint` of `buffer` is
/// overwritten, and looks for an access to it that `isWanted` accepts. All of
/// the buffer lies in `extent`, if that is given.
Reach findReached(const Timeline &timeline, Buffer &buffer, Step &start,
                  Footprint footprint, const BufferPart *extent,
                  function_ref<bool(Access &)> isWanted);

/// Looks for a read of what `footprint` holds after `start`.
Reach findRead(const Timeline &timeline, Buffer &buffer, Step &start,
               Footprint footprint, const BufferPart *extent = nullptr);

/// Returns a period outside which `buffer` holds nothing that is read.
Period getLifetime(const Timeline &timeline, const Buffer &buffer);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_REACH_H
