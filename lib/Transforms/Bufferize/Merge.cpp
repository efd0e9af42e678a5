//===- Merge.cpp - Making two views one -----------------------------------===//

#include "Transforms/Bufferize/Merge.h"

#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "Transforms/Bufferize/Conflicts.h"
#include "Transforms/Bufferize/Reorder.h"
#include "Transforms/Bufferize/Views.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

using Kind = Buffer::Kind;

/// Whether `buffer` may exchange its storage with that of others.
static bool canRotate(const Buffer &buffer) {
  if (!buffer.isWritable() || buffer.isPinned || !buffer.hasLastingSizes() ||
      !isDense(buffer.root->type))
    return false;
  if (buffer.kind == Kind::Parameter)
    return !buffer.writes.empty();
  return buffer.root->isFloating || buffer.kind == Kind::Donated;
}

bool exg::canRotateTogether(Buffer &a, Buffer &b) {
  Block *scope = getCommonBlock(a.scope, b.scope);
  return canRotate(a) && canRotate(b) && isStructuredWithin(a.scope, scope) &&
         isStructuredWithin(b.scope, scope) &&
         (!a.getAnchor() || !b.getAnchor() || a.getAnchor() == b.getAnchor());
}

static std::string describe(View &view) {
  Buffer &buffer = view.getBuffer();
  std::string part = view.isWhole() ? "" : "part of ";
  switch (buffer.kind) {
  case Kind::Local:
    return part + (buffer.isReturned ? "a result" : "another tensor");
  case Kind::Parameter:
  case Kind::Donated:
  case Kind::Input:
    return part + (buffer.isReturned ? "a result" : "an input");
  case Kind::Constant:
    return part + "a constant";
  case Kind::Lasting:
  case Kind::Foreign:
    return part +
           (buffer.isVariable() ? "a variable" : "a buffer from outside");
  }
  llvm_unreachable("unknown kind");
}

namespace {
/// One attempt to put all of the allocation `guest` into `place`.
class Merge {
public:
  /// `whole` is all of the guest, in the shape of `place`.
  Merge(Model &model, View &whole, View &place, Step &site, MergeGoal goal)
      : model(model), timeline(model.getTimeline()), whole(whole),
        guest(whole.getBuffer()), host(place.getBuffer()), place(place),
        site(site), goal(goal), reordering(model),
        interference(model, guest, host, place.part,
                     Interference::Copies::Vanish) {}

  Obstacle run();
  /// Whether the guest's accesses would keep their description. Nor does it
  /// matter then which of the two buffers is the guest.
  bool isRenaming();

private:
  Obstacle checkStorage();
  bool alwaysFits() const;
  Obstacle checkBarriers();
  Obstacle checkRoles();
  bool isFoundByCallers() const;
  Obstacle checkFixedResult();
  Obstacle checkResult();
  Obstacle relocate();
  Obstacle makeAvailable(Value value);
  bool precedesHost() const;
  bool mayBeSharedWithOtherThreads() const;
  Obstacle checkWrites();
  Obstacle resolveConflicts();
  bool resolve(const Conflict &conflict);

  Model &model;
  const Timeline &timeline;
  View &whole;
  Buffer &guest, &host;
  View &place;
  Step &site;
  MergeGoal goal;
  Reordering reordering;
  Interference interference;
};
} // namespace

bool Merge::isRenaming() {
  View &root = *host.root;
  return place.isWhole() && host.hasLastingSizes() &&
         root.part.getBound().has_value() ==
             guest.root->part.getBound().has_value() &&
         guest.root->isFloating &&
         (root.isFloating || (host.isArgument() && host.kind != Kind::Lasting &&
                              host.kind != Kind::Foreign)) &&
         isDense(root.type);
}

/// Whether callers could make the view `place` themselves.
bool Merge::isFoundByCallers() const {
  return llvm::all_of(place.needs, [&](Value value) {
    Operation *op = value.getDefiningOp();
    return value == host.root->value ||
           (op ? op->hasTrait<OpTrait::ConstantLike>()
               : value.getParentBlock() == &model.getFunction().front());
  });
}

/// It is a new buffer or, if the boundary allows, lies in a donated argument.
Obstacle Merge::checkFixedResult() {
  const Boundary &boundary = model.getBoundary();
  bool isNew = host.kind == Kind::Local && !host.escapes;
  bool isInPlace = host.kind == Kind::Donated && boundary.returnsInPlace;
  if (host.isReturned && (isNew || isInPlace))
    return "its buffer holds another result";
  bool mayHaveStrides = llvm::any_of(boundary.results, [](auto &result) {
    return result.type && !isDense(result.type);
  });
  bool hasItsLayout = mayHaveStrides
                          ? cast<MemRefType>(place.type).isStrided()
                          : place.isWhole() && isDense(host.root->type);
  if (hasItsLayout && !isa<GraphOp>(model.getFunction()) &&
      ((isNew && place.isWhole()) || (isInPlace && isFoundByCallers())))
    return std::nullopt;
  return "a result cannot stay in " + describe(place);
}

/// A caller must be able to find the result.
Obstacle Merge::checkResult() {
  if (model.getBoundary().isFixed)
    return checkFixedResult();
  bool isKnown =
      host.kind == Kind::Local && !host.escapes
          ? place.isWhole() || host.isReturned
          : host.kind == Kind::Parameter ||
                (host.kind == Kind::Input && host.isArgument()) ||
                host.root->value.getDefiningOp<memref::GetGlobalOp>();
  if (isKnown && isFoundByCallers())
    return std::nullopt;
  return "the result is " + describe(place) + ", where no caller could find it";
}

Obstacle Merge::checkRoles() {
  if (Obstacle obstacle = guest.isReturned ? checkResult() : std::nullopt)
    return obstacle;
  if ((guest.rotation || (host.rotation && guest.isReturned)) &&
      !(isRenaming() && canRotateTogether(guest, host)))
    return place.isWhole()
               ? "the buffers that a loop trades hold another result or "
                 "variable already"
               : "a buffer that a loop trades cannot be part of another";
  return std::nullopt;
}

Obstacle Merge::checkStorage() {
  if (guest.root->type.getMemorySpace() != place.type.getMemorySpace())
    return "the two lie in different memory spaces";
  if (guest.escapes)
    return "an op takes the address of the buffer";
  if (!isWithin(guest.home, host.scope) &&
      !(host.root->isFloating && !host.escapes &&
        isStructuredWithin(host.scope,
                           getCommonBlock(guest.scope, host.scope))))
    return "one of the two exists only inside a region";
  return std::nullopt;
}

/// Whether the place has room for the guest even if a barrier fails.
bool Merge::alwaysFits() const {
  auto countElements = [](const Buffer &buffer) {
    return multiplyAll(findShape(buffer.root->value));
  };
  if (place.isWhole())
    return countElements(guest) == countElements(host);
  return !isOpen(guest.root->type) && !isOpen(host.root->type) &&
         llvm::all_of(place.needs, [](Value value) {
           return isa<BaseMemRefType>(value.getType())
                      ? !value.getDefiningOp<ViewLikeOpInterface>()
                      : matchPattern(value, m_Constant());
         });
}

/// That the guest fits may rest on any barrier on the way to the site. So each
/// must also lie on the way to all of the guest's accesses.
Obstacle Merge::checkBarriers() {
  if (guest.accesses.empty())
    return std::nullopt;
  Time first = guest.accesses.front().step->begin;
  for (Operation *op = site.op; op != model.getFunction();
       op = op->getParentOp()) {
    Block *block = op->getBlock();
    for (Operation *barrier : model.getBarriers(block)) {
      Step &check = timeline.getStep(barrier);
      if (check.end < site.begin &&
          (check.begin > first || !isWithin(guest.home, block)))
        return alwaysFits()
                   ? Obstacle()
                   : "it is known to fit only after " + model.describe(check);
    }
  }
  return std::nullopt;
}

Obstacle Merge::makeAvailable(Value value) {
  Block *block = value.getParentBlock();
  Operation *op = value.getDefiningOp();
  Operation *first =
      guest.home->findAncestorOpInBlock(*guest.accesses.front().step->op);
  // Blocks are in the order of dominance, so times tell the rest.
  Step &start = timeline.getStep(first ? first : &guest.home->back());
  if (model.getDominance().dominates(block, guest.home) &&
      (!op || timeline.getStep(op).end < start.begin ||
       (block == guest.home && goal == MergeGoal::SaveCopy &&
        succeeded(reordering.hoist(timeline.getStep(op), start)))))
    return std::nullopt;
  return "its offset is computed too late for " +
         model.describe(*guest.accesses.front().step);
}

Obstacle Merge::relocate() {
  // Each try takes time linear in the guest.
  constexpr unsigned kMaxRelocations = 8;
  if (++guest.numRelocations > kMaxRelocations)
    return "the tensor is also wanted in many other places";
  if (Operation *op = model.relocate(guest, &place))
    return isa<memref::AllocOp, memref::CollapseShapeOp>(op)
               ? "a reshape cannot work on strided elements"
               : "'" + op->getName().getStringRef().str() +
                     "' cannot work on strided elements";
  for (Value value : place.needs)
    if (Obstacle obstacle = makeAvailable(value))
      return obstacle;
  return std::nullopt;
}

/// A new buffer has no hidden aliases before its first access.
bool Merge::precedesHost() const {
  return host.isReplaceable() && host.scope == guest.scope &&
         guest.accesses.back().step == host.accesses.front().step;
}

/// The regions of other dialects may run in parallel. There, a thread owns only
/// the parts of outer buffers that the draft has it write.
bool Merge::mayBeSharedWithOtherThreads() const {
  Block *block = guest.scope;
  while (!isWithin(host.scope, block) && hasChannels(block->getParentOp()))
    block = block->getParentOp()->getBlock();
  if (isWithin(host.scope, block))
    return false;
  Footprint wanted = {place.part};
  for (Period period = timeline.getPeriod(block);
       Step *step = host.writes.findFirst(wanted, period);
       period.begin = step->begin + 1)
    for (Access *access : step->accesses)
      if (access->writes() && access->isExact &&
          &access->view->getBuffer() == &host &&
          access->footprint.part.contains(place.part))
        return false;
  return true;
}

/// Checks that the host may take the guest's writes.
Obstacle Merge::checkWrites() {
  // A caller that has to copy for a donation copies the whole.
  bool mayWrite = host.isWritable() &&
                  (host.kind != Kind::Parameter || !host.writes.empty() ||
                   (goal == MergeGoal::SaveCopy && place.isWhole()));
  bool isShared = mayBeSharedWithOtherThreads();
  if ((mayWrite || precedesHost()) && !isShared)
    return std::nullopt;
  auto write = llvm::find_if(guest.writes, [&](Access *access) {
    return !interference.isIdle(*access);
  });
  if (write == guest.writes.end())
    return std::nullopt;
  Step &step = *(*write)->step;
  Copy *copy = model.findCopy(step);
  return (copy && isHandover(copy->purpose) ? "reusing the buffer at " : "") +
         model.describe(step) + " would then overwrite " + describe(place) +
         (isShared ? " that other threads may use" : "");
}

/// Moves the read before the write, or else the write before all that the other
/// buffer holds.
bool Merge::resolve(const Conflict &conflict) {
  Access *victim = conflict.victim.access;
  Step &write = *conflict.write->step;
  if (!victim || victim->step == &write)
    return false;
  Buffer &other = victim->view->getBuffer();
  // Ahead of the write, a handover would be a copy for good. Behind it, it can
  // still be merged, traded or borrowed.
  Copy *copy = model.findCopy(*victim->step);
  bool shouldStay =
      copy && isHandover(copy->purpose) && other.isReplaceable() &&
      victim->view->isWhole() &&
      model.getLoopDepth(victim->step->op) >= model.getLoopDepth(write.op);
  return (!shouldStay && succeeded(reordering.hoist(*victim->step, write))) ||
         (other.isReplaceable() &&
          succeeded(reordering.hoist(write, *other.accesses.front().step)));
}

Obstacle Merge::resolveConflicts() {
  // A move can bring up new conflicts, so only a round without any counts.
  int roundsLeft = goal == MergeGoal::SaveCopy ? 3 : 0;
  for (bool hasMoved = true; std::exchange(hasMoved, false); --roundsLeft) {
    for (Buffer *written : {&guest, &host}) {
      Time from = 0;
      while (std::optional<Conflict> conflict =
                 interference.findConflict(*written, from)) {
        from = conflict->write->step->begin;
        if (roundsLeft == 0 || !resolve(*conflict))
          return conflict->describe(model);
        hasMoved = true;
      }
    }
  }
  if (host.isExposed() && !precedesHost())
    if (std::optional<Conflict> conflict = interference.findHiddenConflict())
      return "by an unknown alias, " + conflict->describe(model);
  return std::nullopt;
}

Obstacle Merge::run() {
  if (Obstacle obstacle = checkStorage())
    return obstacle;
  if (Obstacle obstacle = checkBarriers())
    return obstacle;
  bool renames = isRenaming();
  guest.root->isReshaped =
      isOpen(guest.root->type) &&
      (whole.liesInReshape() || (renames && place.liesInReshape()));
  Obstacle obstacle = renames ? std::nullopt : relocate();
  if (!obstacle)
    obstacle = checkWrites();
  if (!obstacle)
    obstacle = checkRoles();
  if (!obstacle)
    obstacle = resolveConflicts();
  if (!obstacle) {
    reordering.keep();
    model.merge(guest, renames ? *host.root : place);
  } else if (guest.root->source) {
    model.relocate(guest, nullptr);
  }
  return obstacle;
}

Obstacle exg::tryMerge(Model &model, View &source, View &target, Step &site,
                       MergeGoal goal) {
  if (&source.getBuffer() == &target.getBuffer())
    return source.part.isSameView(target.part)
               ? Obstacle()
               : "the two are different parts of one buffer";

  auto canMove = [](View &view) {
    return view.getBuffer().isReplaceable() && view.isWhole();
  };
  View *guest = &target, *place = &source;
  // What has a role of its own should be the host.
  Buffer &first = target.getBuffer();
  if (!canMove(target) ||
      (canMove(source) && (first.isReturned || first.escapes)))
    std::swap(guest, place);
  if (!canMove(*guest))
    return "both have a fixed place: the source is " + describe(source) +
           ", the target " + describe(target);

  Obstacle obstacle;
  bool isSymmetric = false;
  {
    Merge merge(model, *guest, *place, site, goal);
    Buffer &moved = guest->getBuffer();
    Block *hostScope = place->getBuffer().scope;
    isSymmetric =
        merge.isRenaming() && !moved.isReturned && !moved.escapes &&
        isStructuredWithin(hostScope, getCommonBlock(hostScope, moved.scope));
    obstacle = merge.run();
  }
  if (obstacle && !isSymmetric && canMove(*place) &&
      !Merge(model, *place, *guest, site, goal).run())
    return std::nullopt;
  return obstacle;
}
