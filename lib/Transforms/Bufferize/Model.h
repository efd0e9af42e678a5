//===- Model.h - The buffers of a draft -------------------------*- C++ -*-===//
//
// The *model* holds what is decided about a draft until it is materialized.
//
// - A *buffer* is an allocation, argument or global, with all that has been
//   merged into it. Its *root* is the view of all of it, and its *scope* the
//   block for one run of which it lasts.
// - A *view* is a memref of the draft: a part of one buffer.
// - An *access* is one use of a view by one op; see Accesses.h.
// - A buffer is a name, and its *storage* is the memory behind the name. The
//   two differ once buffers trade or borrow; see Rebind.h.
// - The *world* is a stand-in buffer for all effects that the model cannot see.
//   A buffer that such an effect could change is *exposed*.
//
// Meanwhile views, and allocations whose sizes are known on entry, are out of
// the function, so that they need no place in it. They *float*: each is made
// again where it is needed.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_MODEL_H
#define EXG_TRANSFORMS_BUFFERIZE_MODEL_H

#include "Transforms/Bufferize/Accesses.h"
#include "Transforms/Bufferize/Copies.h"
#include "Transforms/Bufferize/Draft.h"
#include "mlir/IR/Dominance.h"

namespace mlir::exg {

struct Buffer;

/// A memref of the draft, and where it lies by now.
struct View {
  Buffer &getBuffer();
  /// Whether it is all of its buffer, in order.
  bool isWhole();
  /// Whether it is a reshape of its root, or a view of one.
  bool liesInReshape() const;

  Value value;
  Buffer *buffer = nullptr;
  /// What the op of `value` is a view of or, for an allocation, what it has
  /// been merged into.
  View *source = nullptr;
  SmallVector<View *, 1> derived = {};
  bool isFloating = false;
  /// For an allocation that has been merged: whether the copy that joined it to
  /// its source saw either in another shape.
  bool isReshaped = false;

  BaseMemRefType type = nullptr;
  BufferPart part = {};
  /// The values that must be there before the view can be made.
  SmallVector<Value, 0> needs = {};
};

/// The buffers that trade their storage among each other.
struct Rotation {
  SmallVector<Buffer *> members;
  /// The one, if any, whose contents must end up in its own storage.
  Buffer *anchor = nullptr;
};

struct Buffer {
  enum class Kind {
    /// Made in the function.
    Local,
    /// An input of a subgraph, whose callers can be made to donate it.
    Parameter,
    /// An input that may be overwritten, or a declared output.
    Donated,
    /// Its contents are wanted after the function: a variable, or a buffer of
    /// the user's that nothing else aliases.
    Lasting,
    Input,
    Constant,
    /// Of unknown origin.
    Foreign,
  };

  /// Whether it is an allocation, for which another buffer could stand.
  bool isReplaceable() const;
  /// Whether more may be written to it than the draft does.
  bool isWritable() const { return kind <= Kind::Lasting && !escapes; }
  bool isVariable() const;
  bool isArgument() const;
  /// Whether its sizes are known all through the function.
  bool hasLastingSizes() const;
  /// Whether a write to another buffer, or an unknown op, could change it.
  bool isExposed() const { return escapes || kind == Kind::Foreign; }
  /// Returns the buffer, among those that it trades with, that must end up in
  /// its own storage.
  Buffer *getAnchor();

  View *root = nullptr;
  Kind kind = Kind::Foreign;
  /// It lasts for one run of this block. If several blocks of a region use it,
  /// that is the block around the region.
  Block *scope = nullptr;
  /// The block that dominates its accesses. Without jumps, it is the scope.
  Block *home = scope;
  /// Whether it has aliases that the model does not see.
  bool escapes = false;
  bool isReturned = false;
  /// Whether a callee, or a view of the user's, expects it in its own storage.
  bool isPinned = false;

  AccessIndex accesses = {};
  /// Those of them that write, and those that are releases.
  AccessIndex writes = {}, releases = {};

  Buffer *mergedInto = nullptr;
  Rotation *rotation = nullptr;
  /// The buffers that stand in for it at times, and whether it does so itself.
  SmallVector<Buffer *, 0> lenders = {};
  bool isLent = false;
  bool borrowsSlices = false;
  unsigned numRelocations = 0;
};

/// A copy of the draft, and what has become of it.
struct Copy {
  enum class Fate {
    Kept,
    /// Source and target are one.
    Removed,
    /// The two buffers exchange their storage.
    Traded,
    /// The target refers to the source until it is next overwritten.
    Borrowed,
  };

  Step &getStep() const { return *read->step; }
  bool isKept() const { return fate == Fate::Kept; }

  DraftCopy draft;
  CopyPurpose purpose;
  Access *read, *write;
  Fate fate = Fate::Kept;
  /// Why it is kept.
  std::string obstacle = "every copy is asked for";
};

class Model {
public:
  Model(FunctionOpInterface function, const Boundary &boundary,
        const DraftNotes &notes, const Summaries &summaries,
        const Globals &globals);
  ~Model();

  FunctionOpInterface getFunction() const { return function; }
  const Boundary &getBoundary() const { return boundary; }
  const DraftNotes &getNotes() const { return notes; }
  const DominanceInfo &getDominance() const { return dominance; }
  const Timeline &getTimeline() const { return *timeline; }
  int64_t getLoopDepth(Operation *op) const {
    return timeline->getCycles().getLoopDepth(op);
  }
  View &getView(Value value) const { return *viewOf.at(value); }
  View *findView(Value value) const { return viewOf.lookup(value); }
  std::deque<Copy> &getCopies() { return copies; }
  /// Returns the copy that `step` is, or null.
  Copy *findCopy(const Step &step) const { return copyOf.lookup(&step); }
  /// Returns the buffers that have not been merged into others.
  auto getBuffers() {
    return llvm::make_filter_range(
        buffers, [](const Buffer &buffer) { return !buffer.mergedInto; });
  }
  /// Returns the checks of sizes that lie in `block` itself.
  ArrayRef<Operation *> getBarriers(Block *block) const {
    auto found = barriers.find(block);
    return found == barriers.end() ? ArrayRef<Operation *>() : found->second;
  }
  /// Whether the function has effects on more than its buffers.
  bool hasEffects() const { return !world->writes.empty(); }
  /// Returns the accesses that may change an exposed buffer.
  AccessIndex &getOpaqueWrites() const { return world->writes; }
  bool mayWriteAnyVariable() const { return hasOpaqueCalls; }

  /// Whether the op of both reads only the element that it is about to write.
  bool isElementwise(const Access &write, const Access &read) const;
  /// Returns the op as the user wrote it, with its location.
  std::string describe(const Step &step) const;

  /// Describes the views and accesses of `buffer` as if it lay in `place`, or
  /// on its own again if that is null. Returns the op that cannot work with the
  /// layout that it would get, if there is one.
  Operation *relocate(Buffer &buffer, View *place);
  /// Puts `buffer` into `place` for good, and removes the copies that then do
  /// nothing. It must have been relocated, unless `place` is a dense whole.
  void merge(Buffer &buffer, View &place);
  void remove(Copy &copy);
  void trade(Copy &copy);
  void moveBefore(Step &step, Operation *next);

  Access &addAccess(Step &step, View &view, OpOperand *operand,
                    Access::Kind kind, Layout layout = Layout::Unchanged,
                    const StridedRegion *region = nullptr);
  void removeAccess(Access &access);

private:
  friend class ModelBuilder;

  void joinRotations(Buffer &a, Buffer &b);
  /// Orders the accesses of `buffer` with all effects on what is unknown.
  void expose(Buffer &buffer);

  FunctionOpInterface function;
  const Boundary &boundary;
  const DraftNotes &notes;
  const Summaries &summaries;
  DominanceInfo dominance;
  bool hasOpaqueCalls = false;
  DenseMap<Block *, SmallVector<Operation *, 0>> barriers;

  Block floating;
  std::optional<Timeline> timeline;
  std::deque<Buffer> buffers;
  std::deque<View> views;
  std::deque<Access> accesses;
  std::deque<Copy> copies;
  std::deque<Rotation> rotations;
  DenseMap<Value, View *> viewOf;
  DenseMap<const Step *, Copy *> copyOf;
  /// Stands for all that is not a buffer of the model, to order effects on it.
  std::unique_ptr<Buffer> world = std::make_unique<Buffer>();
};

/// Sets the type, part and needs of a view from those of its source. Fails if
/// the layout does not allow it.
LogicalResult deriveView(View &view);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_MODEL_H
