//===- Rebind.cpp - Passing buffers instead of contents -------------------===//

#include "Transforms/Bufferize/Rebind.h"

#include "Analysis/Structure.h"
#include "Transforms/Bufferize/Merge.h"
#include "Transforms/Bufferize/Reach.h"
#include "Transforms/Bufferize/Reorder.h"
#include "Transforms/Bufferize/Views.h"

using namespace mlir;
using namespace mlir::exg;

static bool isStructuredIn(const Step &step, const Buffer &buffer) {
  return isStructuredWithin(step.op->getBlock(), buffer.scope);
}

void exg::tryTrade(Model &model, Copy &copy) {
  View &source = *copy.read->view, &target = *copy.write->view;
  Buffer &from = source.getBuffer(), &to = target.getBuffer();
  Step &step = copy.getStep();
  if (&from == &to || copy.draft.getHole() || !source.isWhole() ||
      !target.isWhole() ||
      source.type.getMemorySpace() != target.type.getMemorySpace() ||
      !canRotateTogether(from, to) || !isStructuredIn(step, from) ||
      !isStructuredIn(step, to))
    return;
  // The anchor's own copy must be paid for by those of many trips.
  if (model.getLoopDepth(step.op) == 0 && (from.getAnchor() || to.getAnchor()))
    return;
  Reordering reordering(model);
  while (Reach read = findRead(model.getTimeline(), from, step, {source.part}))
    if (!read.access || failed(reordering.hoist(*read.access->step, step)))
      return;
  reordering.keep();
  model.trade(copy);
}

Layout exg::getNeededLayout(const Buffer &buffer) {
  if (!buffer.root->part.getBound() || buffer.escapes || buffer.rotation)
    return Layout::Unchanged;
  Layout layout = Layout::Any;
  for (Access *access : buffer.accesses)
    layout = std::max(layout, access->layout);
  auto pending = llvm::to_vector(buffer.root->derived);
  while (!pending.empty()) {
    View *view = pending.pop_back_val();
    Operation *op = view->value.getDefiningOp();
    if (!isa<memref::AllocOp>(op) && !acceptsAnyLayout(op))
      return Layout::Unchanged;
    // A whole view is made by reshaping the root.
    if (isa<memref::CollapseShapeOp>(op) ||
        (isa<memref::AllocOp>(op) &&
         view->type.getShape() != view->source->type.getShape()) ||
        (view->isWhole() &&
         view->type.getShape() != buffer.root->type.getShape()))
      layout = std::max(layout, Layout::Contiguous);
    llvm::append_range(pending, view->derived);
  }
  return layout;
}

namespace {
/// Checks what happens to the target of a copy until it is next overwritten.
class Loan {
public:
  Loan(Model &model, Copy &copy)
      : model(model), copy(copy), source(*copy.read->view),
        borrower(copy.write->view->getBuffer()) {}

  bool isSafe();

private:
  bool isSpoiledBy(Access &write);

  Model &model;
  Copy &copy;
  View &source;
  Buffer &borrower;
};
} // namespace

/// Whether `write`, to the lender, changes what the borrower will give.
bool Loan::isSpoiledBy(Access &write) {
  bool isOverwritten = false;
  for (Access *access : write.step->accesses) {
    if (&access->view->getBuffer() != &borrower)
      continue;
    isOverwritten |= access->replacesBuffer();
    if (access->reads() &&
        !(model.isElementwise(write, *access) && access->view->isWhole() &&
          write.view->isWhole() && source.isWhole()))
      return true;
  }
  return !isOverwritten && findRead(model.getTimeline(), borrower, *write.step,
                                    {borrower.root->part});
}

bool Loan::isSafe() {
  // Each write to the lender gets a marker among the borrower's accesses.
  constexpr size_t kMaxWrites = 64;
  Buffer &lender = source.getBuffer();
  Footprint lent = {source.part.widen(model.getFunction())};
  Period period = getLifetime(model.getTimeline(), borrower);
  SmallVector<Access *> markers;
  while (Step *step = markers.size() < kMaxWrites
                          ? lender.writes.findFirst(lent, period)
                          : nullptr) {
    markers.push_back(&model.addAccess(*step, *borrower.root, nullptr,
                                       Access::Kind::Shape, Layout::Any));
    period.begin = step->begin + 1;
  }

  auto endsLoanBadly = [&](Access &access) {
    // A result would have to be copied after all, which pays only after a loop.
    if (access.reads() && access.step->op->hasTrait<OpTrait::IsTerminator>())
      return model.getLoopDepth(copy.getStep().op) == 0;
    if (!llvm::is_contained(markers, &access))
      return access.writes() && !access.replacesBuffer();
    return llvm::any_of(access.step->accesses, [&](Access *write) {
      return write->writes() && &write->view->getBuffer() == &lender &&
             lent.mayOverlap(write->footprint) && isSpoiledBy(*write);
    });
  };
  bool isSafe = markers.size() < kMaxWrites &&
                !findReached(model.getTimeline(), borrower, copy.getStep(),
                             {borrower.root->part}, nullptr, endsLoanBadly);
  for (Access *marker : markers)
    model.removeAccess(*marker);
  return isSafe;
}

void exg::tryBorrow(Model &model, Copy &copy) {
  View &source = *copy.read->view;
  Buffer &lender = source.getBuffer();
  Buffer &borrower = copy.write->view->getBuffer();
  if (&lender == &borrower || !copy.write->replacesBuffer() ||
      !borrower.isReplaceable() || !borrower.root->isFloating ||
      borrower.escapes || borrower.rotation || borrower.isLent ||
      !lender.lenders.empty() || lender.isExposed() ||
      !(isContiguous(source.type) || isDense(source.type)) ||
      source.type.getMemorySpace() != borrower.root->type.getMemorySpace())
    return;
  // A loan keeps the lender alive. Outside loops, only a branch gains by it.
  if (model.getLoopDepth(copy.getStep().op) == 0 &&
      copy.purpose != CopyPurpose::Branch && copy.purpose != CopyPurpose::Jump)
    return;
  Block *scope = getCommonBlock(lender.scope, borrower.scope);
  if (scope != lender.scope &&
      !(lender.root->isFloating && isStructuredWithin(lender.scope, scope)))
    return;
  bool hasOffset = !isDense(source.type);
  if ((hasOffset && getNeededLayout(borrower) == Layout::Unchanged) ||
      !llvm::all_of(borrower.writes,
                    [&](Access *write) {
                      return isStructuredIn(*write->step, borrower);
                    }) ||
      !Loan(model, copy).isSafe())
    return;
  copy.fate = Copy::Fate::Borrowed;
  lender.isLent = true;
  borrower.lenders.push_back(&lender);
  borrower.borrowsSlices |= hasOffset;
}
