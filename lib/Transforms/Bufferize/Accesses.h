//===- Accesses.h - Who touches a buffer, when and where --------*- C++ -*-===//
//
// An *access* is a read or write of a view by a step, and its *footprint* is
// the elements of the buffer that it may touch. A footprint may be too large,
// which only keeps a copy. Old contents count as dead only after an overwrite
// whose footprint is *exact*. The read and the write of one copy are *twins*.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_ACCESSES_H
#define EXG_TRANSFORMS_BUFFERIZE_ACCESSES_H

#include "Analysis/BufferPart.h"
#include "Transforms/Bufferize/Summary.h"
#include "Transforms/Bufferize/Timeline.h"

#include <map>
#include <set>

namespace mlir::exg {

struct View;

/// A part of a buffer, less a hole in it.
struct Footprint {
  bool mayOverlap(const Footprint &other) const;
  Footprint widen(Operation *scope) const;

  BufferPart part;
  std::shared_ptr<const BufferPart> hole = nullptr;
};

/// One way in which a step uses one view.
struct Access {
  enum class Kind : uint8_t {
    /// Only the sizes.
    Shape,
    Read,
    /// Some of the footprint.
    Write,
    /// All of the footprint.
    Overwrite,
    /// The two sides of an `exg.after`. They order ops as a read and a write
    /// would, but touch nothing.
    Await,
    Release,
  };

  bool reads() const { return kind == Kind::Read; }
  bool writes() const { return kind == Kind::Write || kind == Kind::Overwrite; }
  /// Whether it must keep its order with the reads that it overlaps.
  bool changes() const { return writes() || kind == Kind::Release; }
  /// Whether it overwrites all of its buffer.
  bool replacesBuffer() const;

  Step *step;
  View *view;
  /// Null if the op does not name the buffer, as for the variables of a callee.
  OpOperand *operand;
  Kind kind;
  Layout layout;
  /// Tells apart the accesses of one step.
  unsigned id;
  /// For a call, the region of the view that the callee touches.
  const StridedRegion *region = nullptr;
  /// The other access of a draft copy.
  Access *twin = nullptr;

  Footprint footprint = {};
  /// Whether the footprint holds no more than is accessed.
  bool isExact = false;
};

/// A set of accesses to one buffer that finds those in a period and a part
/// without visiting the others.
class AccessIndex {
  struct IsEarlier {
    using is_transparent = void;
    bool operator()(const Access *a, const Access *b) const {
      return std::pair(a->step->begin, a->id) <
             std::pair(b->step->begin, b->id);
    }
    bool operator()(const Access *a, Time b) const {
      return a->step->begin < b;
    }
  };

public:
  /// The step and the footprint of an access must not change while it is in
  /// the set, except that `footprintsChanged` can announce the latter.
  void insert(Access *access);
  void erase(Access *access);
  void footprintsChanged() { byPlace.reset(); }
  /// Takes over the accesses of `other`, in time linear in the smaller set.
  void absorb(AccessIndex &other);

  size_t size() const { return byTime.size(); }
  bool empty() const { return byTime.empty(); }
  auto begin() const { return byTime.begin(); }
  auto end() const { return byTime.end(); }
  Access &front() const { return **byTime.begin(); }
  Access &back() const { return **byTime.rbegin(); }

  /// Returns the first step in `period` with an access that may overlap
  /// `footprint`, or null.
  Step *findFirst(const Footprint &footprint, Period period);

private:
  /// Accesses are filed by the modulus under which they are narrowest, by the
  /// logarithm of their length there, and then by their first and last element.
  /// Under the length of a row, the columns of a matrix do not overlap.
  using Shelf = std::set<std::tuple<int64_t, int64_t, Access *>>;
  using Shelves = std::map<std::pair<int64_t, unsigned>, Shelf>;

  void file(Access *access, bool isPresent);
  Step *findByPlace(const Footprint &footprint, Period period);

  std::set<Access *, IsEarlier> byTime;
  /// Made only once a search by time has taken long.
  std::unique_ptr<Shelves> byPlace;
  /// Whether the last search by place was short, so that the next starts there.
  bool prefersPlace = false;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_ACCESSES_H
