//===- Materialize.cpp - Carrying out what a model holds ------------------===//
//
// Trades and loans make a buffer a name for changing storage. One walk tracks
// what each name refers to, its *referent*, and threads that through the
// branches and loops that change it, as in the construction of SSA form. Views
// are made where they are used, from the storage that is current there.
//
// A result or variable must end in its own storage. If its last write cannot go
// there directly, it gets a *homecoming*: a copy that runs only if the
// addresses show that the contents are elsewhere.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/Materialize.h"

#include "Analysis/Structure.h"
#include "Transforms/Bufferize/Reach.h"
#include "Transforms/Bufferize/Views.h"
#include "Transforms/ChannelBuilder.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/Interfaces/MaskingOpInterface.h"
#include "llvm/ADT/ScopedHashTable.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// Makes a buffer refer to its own storage again.
struct Homecoming {
  Buffer *buffer;
  bool needsContents;
};

class Materializer {
public:
  explicit Materializer(Model &model)
      : model(model), timeline(model.getTimeline()),
        body(model.getFunction().front()),
        rewriter(model.getFunction().getContext()) {}

  void run();

private:
  void planScopes();
  void planThreading();
  void planHomecomings();
  Access *findWriteHome(Step &step, Buffer &anchor) const;

  /// Both may allocate, ahead of the insertion point.
  Value getStorage(Buffer &buffer);
  Value getReferent(Buffer &buffer);
  /// `storage` has the shape of `like`.
  void refer(Buffer &buffer, Value storage, const View &like);
  Value buildView(View &view, Value storage);

  void rewriteBlock(Block &block, function_ref<void()> atEnd = nullptr);
  void rewriteStep(Step &step);
  void rewriteOperands(Step &step);
  void rewriteThreaded(Operation *op, ArrayRef<Buffer *> names);
  void bringHome(Homecoming homecoming);

  Model &model;
  const Timeline &timeline;
  Block &body;
  IRRewriter rewriter;

  DenseMap<Operation *, SetVector<Buffer *>> threaded;
  /// By the op that they come before.
  DenseMap<Operation *, SmallVector<Homecoming>> homecomings;

  /// The writes that make a homecoming needless.
  DenseSet<Access *> writesHome;

  DenseMap<Buffer *, Value> storages, referents;
  using Views = llvm::ScopedHashTable<std::pair<View *, Value>, Value>;
  Views views;
};
} // namespace

//===----------------------------------------------------------------------===//
// Planning
//===----------------------------------------------------------------------===//

/// Storage must outlast every name that may refer to it.
void Materializer::planScopes() {
  for (Buffer &buffer : model.getBuffers())
    for (Buffer *lender : buffer.lenders)
      lender->scope = getCommonBlock(lender->scope, buffer.scope);
  for (Buffer &buffer : model.getBuffers()) {
    if (!buffer.rotation || buffer.rotation->members.front() != &buffer)
      continue;
    for (Buffer *member : buffer.rotation->members)
      buffer.scope = getCommonBlock(buffer.scope, member->scope);
    for (Buffer *member : buffer.rotation->members)
      member->scope = buffer.scope;
  }
}

void Materializer::planThreading() {
  auto changeAt = [&](Access &access) {
    Buffer &buffer = access.view->getBuffer();
    Operation *op = access.step->op;
    while (op->getBlock() != buffer.scope &&
           threaded[op->getParentOp()].insert(&buffer))
      op = op->getParentOp();
  };
  for (Copy &copy : model.getCopies()) {
    if (copy.fate == Copy::Fate::Traded) {
      changeAt(*copy.write);
      changeAt(*copy.read);
    }
  }
  for (Buffer &buffer : model.getBuffers())
    if (!buffer.lenders.empty())
      for (Access *write : buffer.writes)
        if (write->replacesBuffer())
          changeAt(*write);
}

/// Returns the access by which `step` overwrites `anchor`, if it could as well
/// write to whichever storage of the rotation it likes.
Access *Materializer::findWriteHome(Step &step, Buffer &anchor) const {
  Access *write = nullptr;
  SmallVector<Access *> others;
  for (Access *access : step.accesses) {
    Buffer &buffer = access->view->getBuffer();
    if (&buffer == &anchor && access->replacesBuffer() && !write)
      write = access;
    else if (buffer.rotation == anchor.rotation || !buffer.lenders.empty())
      others.push_back(access);
  }
  bool isSafe = write && step.isLeaf && llvm::all_of(others, [&](Access *read) {
                  return read->reads() && read->view->isWhole() &&
                         !read->view->getBuffer().borrowsSlices &&
                         model.isElementwise(*write, *read);
                });
  return isSafe && !model.findCopy(step) ? write : nullptr;
}

/// An anchor comes home once nothing else can be in its storage.
void Materializer::planHomecomings() {
  llvm::MapVector<Buffer *, Step *> lastUses;
  auto noteUse = [&](Rotation *rotation, Buffer &user) {
    if (!rotation || !rotation->anchor || user.accesses.empty())
      return;
    Step &step = timeline.getStepIn(&body, user.accesses.back().step->op);
    Step *&last = lastUses[rotation->anchor];
    if (!last || last->begin < step.begin)
      last = &step;
  };
  for (Buffer &buffer : model.getBuffers()) {
    if (buffer.getAnchor() != &buffer)
      noteUse(buffer.rotation, buffer);
    for (Buffer *lender : buffer.lenders)
      noteUse(lender->rotation, buffer);
    if (buffer.isReturned && !buffer.lenders.empty())
      homecomings[body.getTerminator()].push_back({&buffer, true});
  }
  for (auto [anchor, last] : lastUses) {
    Access *write = findWriteHome(*last, *anchor);
    if (Step *next =
            anchor->accesses.findFirst({anchor->root->part}, {last->end + 1});
        !write && next && next->op->getBlock() == &body)
      write = findWriteHome(*next, *anchor);
    if (write) {
      writesHome.insert(write);
      continue;
    }
    Operation *next = last->op->getNextNode();
    bool isLive =
        !next || findRead(timeline, *anchor, *last, {anchor->root->part});
    homecomings[next ? next : last->op].push_back({anchor, isLive});
  }
}

//===----------------------------------------------------------------------===//
// Storage and views
//===----------------------------------------------------------------------===//

Value Materializer::getStorage(Buffer &buffer) {
  if (!buffer.root->isFloating)
    return buffer.root->value;
  Value &storage = storages[&buffer];
  if (!storage) {
    Operation *op = buffer.root->value.getDefiningOp();
    OpBuilder builder(
        isa<memref::AllocOp>(op)
            ? buffer.scope->findAncestorOpInBlock(*rewriter.getInsertionPoint())
            : &body.front());
    storage = builder.clone(*op)->getResult(0);
  }
  return storage;
}

Value Materializer::getReferent(Buffer &buffer) {
  Value referent = referents.lookup(&buffer);
  return referent ? referent : getStorage(buffer);
}

/// Returns the one type of all that `buffer` refers to.
static Type getReferentType(const Buffer &buffer) {
  return buffer.borrowsSlices ? getOffsetBufferType(buffer.root->type)
                              : buffer.root->type;
}

void Materializer::refer(Buffer &buffer, Value storage, const View &like) {
  referents[&buffer] =
      buildReshape(rewriter, storage, like.value, buffer.root->value);
}

Value Materializer::buildView(View &view, Value storage) {
  View *root = view.getBuffer().root;
  auto isPlain = [](View *view) {
    return isDense(view->type) && view->type.hasStaticShape();
  };
  SmallVector<View *> chain;
  Value value;
  for (View *link = &view; !value; link = link->source) {
    if (link == root)
      value = storage;
    else if (!link->isFloating && !link->value.getDefiningOp<memref::AllocOp>())
      value = link->value;
    else if (Value known = views.lookup({link, storage}))
      value = known;
    else
      chain.push_back(link);
    // However many merges lie between them, a whole is a reshape of the root.
    if (!value && isPlain(link) && isPlain(root) && link->isWhole()) {
      value = buildReshape(rewriter, storage, root->value, link->value);
      views.insert({chain.pop_back_val(), storage}, value);
    }
  }
  for (View *link : llvm::reverse(chain)) {
    Operation *op = link->value.getDefiningOp();
    value = isa<memref::AllocOp>(op)
                ? buildReshape(rewriter, value, link->source->value,
                               link->value, !link->isReshaped)
                : cloneView(rewriter, op, value);
    views.insert({link, storage}, value);
  }
  return value;
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

void Materializer::bringHome(Homecoming homecoming) {
  Buffer &buffer = *homecoming.buffer;
  Value referent = getReferent(buffer), storage = getStorage(buffer);
  referents.erase(&buffer);
  if (referent == storage || !homecoming.needsContents)
    return;
  Location loc = referent.getLoc();
  auto getAddress = [&](Value view) {
    return memref::ExtractAlignedPointerAsIndexOp::create(rewriter, loc, view);
  };
  Value address = getAddress(referent);
  Value isAway = arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::ne,
                                       address, getAddress(storage));
  OpBuilder::InsertionGuard guard(rewriter);
  if (isa<GraphOp>(body.getParentOp())) {
    auto branch = IfOp::create(rewriter, loc, TypeRange(), isAway);
    for (Region *arm : llvm::reverse(branch.getRegions())) {
      rewriter.createBlock(arm);
      rewriter.setInsertionPoint(YieldOp::create(rewriter, loc, ValueRange()));
    }
  } else {
    rewriter.setInsertionPointToStart(
        scf::IfOp::create(rewriter, loc, isAway).thenBlock());
  }
  buildCopy(rewriter, loc, referent, storage,
            "buffers were passed on instead of copied; this runs only if a "
            "result or variable ended up outside its own");
}

void Materializer::rewriteOperands(Step &step) {
  SmallVector<Buffer *> replaced;
  for (Access *access : step.accesses) {
    if (!access->operand)
      continue;
    Buffer &buffer = access->view->getBuffer();
    // A borrower is written in its own storage.
    bool isOwn = (!buffer.lenders.empty() && access->replacesBuffer()) ||
                 writesHome.contains(access);
    if (isOwn)
      replaced.push_back(&buffer);
    // A view that is made in a region is of no use outside it.
    auto inside = access->operand->getOwner() == step.op
                      ? nullptr
                      : std::make_unique<Views::ScopeTy>(views);
    // A mask holds exactly one op.
    Operation *user = access->operand->getOwner();
    rewriter.setInsertionPoint(
        isa<vector::MaskingOpInterface>(user->getParentOp())
            ? user->getParentOp()
            : user);
    access->operand->set(buildView(*access->view, isOwn ? getStorage(buffer)
                                                        : getReferent(buffer)));
  }
  for (Buffer *buffer : replaced)
    referents.erase(buffer);
}

void Materializer::rewriteStep(Step &step) {
  Operation *op = step.op;
  Copy *copy = model.findCopy(step);
  auto after = dyn_cast<AfterOp>(op);
  if (after && isa<GraphOp>(body.getParentOp())) {
    rewriteOperands(step);
    after.getResult().setType(after.getValue().getType());
  } else if (after) {
    rewriter.replaceOp(after, after.getValue());
  } else if (copy && copy->fate == Copy::Fate::Traded) {
    Buffer &from = copy->read->view->getBuffer();
    Buffer &to = copy->write->view->getBuffer();
    Value full = getReferent(from), spare = getReferent(to);
    refer(to, full, *from.root);
    refer(from, spare, *to.root);
    op->erase();
  } else if (copy && copy->fate == Copy::Fate::Borrowed) {
    View &source = *copy->read->view;
    refer(copy->write->view->getBuffer(),
          buildView(source, getReferent(source.getBuffer())), source);
    op->erase();
  } else {
    rewriteOperands(step);
    if (auto names = threaded.find(op); names != threaded.end())
      return rewriteThreaded(op, names->second.getArrayRef());
    if (!step.isLeaf)
      for (Region &region : op->getRegions())
        for (Block &block : region)
          rewriteBlock(block);
  }
}

void Materializer::rewriteBlock(Block &block, function_ref<void()> atEnd) {
  Views::ScopeTy scope(views);
  for (Step *step : llvm::map_to_vector(
           block, [&](Operation &op) { return &timeline.getStep(&op); })) {
    rewriter.setInsertionPoint(step->op);
    for (Homecoming homecoming : homecomings.lookup(step->op))
      bringHome(homecoming);
    rewriteStep(*step);
  }
  if (atEnd) {
    rewriter.setInsertionPoint(block.getTerminator());
    atEnd();
  }
}

void Materializer::rewriteThreaded(Operation *op, ArrayRef<Buffer *> names) {
  auto getTypedReferents = [&] {
    return llvm::map_to_vector(names, [&](Buffer *name) {
      return buildCast(rewriter, getReferent(*name), getReferentType(*name));
    });
  };
  rewriter.setInsertionPoint(op);
  SmallVector<Value> before = getTypedReferents();
  SmallVector<Block *> blocks;
  for (Region &region : op->getRegions())
    llvm::append_range(blocks, llvm::make_pointer_range(region));
  ChannelBuilder channels(op, before);
  for (Block *block : blocks) {
    for (auto [name, value] : llvm::zip_equal(names, channels.enter(*block)))
      referents[name] = value;
    rewriteBlock(*block, [&] { channels.leave(*block, getTypedReferents()); });
  }
  // An `else` that was missing changes nothing.
  if (Block &last = op->getRegions().back().back(); &last != blocks.back())
    channels.leave(last, before);

  auto passed = llvm::map_to_vector(op->getResults(), [&](Value result) {
    return isBuffer(result) ? &model.getView(result) : nullptr;
  });
  for (auto [name, value] : llvm::zip_equal(names, channels.finish(rewriter)))
    referents[name] = value;
  for (auto [view, result] : llvm::zip(passed, channels.getOp()->getResults()))
    if (view)
      view->value = result;
}

void Materializer::run() {
  planHomecomings();
  planScopes();
  planThreading();
  rewriteBlock(body);
  for (Copy &copy : model.getCopies())
    if (copy.isKept())
      copy.draft.finish(copy.obstacle);
}

void exg::materialize(Model &model) { Materializer(model).run(); }
