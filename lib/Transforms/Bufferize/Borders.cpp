//===- Borders.cpp - Copying the border of a stencil once -----------------===//

#include "Transforms/Bufferize/Borders.h"

#include "Analysis/Structure.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the copies of `border` between `a` and `b` in `loop`. Fails if
/// anything else there, except a trade, writes to the border of either.
static FailureOr<SmallVector<Copy *>>
findBorderCopies(Model &model, Step &loop, Buffer &a, Buffer &b,
                 const Footprint &border) {
  auto isEither = [&](View &view) {
    return view.isWhole() && llvm::is_contained({&a, &b}, &view.getBuffer());
  };
  SmallVector<Copy *> copies;
  for (Buffer *buffer : {&a, &b}) {
    for (Period period = loop;
         Step *step = buffer->writes.findFirst(border, period);
         period.begin = step->begin + 1) {
      Copy *copy = model.findCopy(*step);
      if (!copy || !isEither(*copy->read->view) ||
          !isEither(*copy->write->view))
        return failure();
      if (copy->fate == Copy::Fate::Traded)
        continue;
      const BufferPart *hole = copy->write->footprint.hole.get();
      if (!hole || !hole->isSameView(*border.hole))
        return failure();
      copies.push_back(copy);
    }
  }
  return copies;
}

void exg::hoistBorderCopy(Model &model, Copy &copy) {
  View &source = *copy.read->view, &target = *copy.write->view;
  Buffer &from = source.getBuffer(), &to = target.getBuffer();
  Footprint border = copy.write->footprint;
  if (!border.hole || !source.isWhole() || !target.isWhole() || &from == &to ||
      !to.isReplaceable() || !to.root->isFloating || to.escapes ||
      from.isExposed() || !from.lenders.empty() || !to.lenders.empty() ||
      to.rotation != from.rotation ||
      (to.rotation && to.rotation->members.size() != 2))
    return;

  // The target holds nothing before an op that it is local to.
  for (Operation *op = to.scope->getParentOp();
       isStructured(op) && !holdsBarrier(op) &&
       isWithin(op->getBlock(), from.scope) &&
       isStructuredWithin(copy.getStep().op->getBlock(), op->getBlock());
       op = op->getParentOp()) {
    if (isBranch(op))
      continue;
    FailureOr<SmallVector<Copy *>> copies = findBorderCopies(
        model, model.getTimeline().getStep(op), from, to, border);
    if (failed(copies))
      return;
    for (Copy *other : *copies)
      if (other != &copy)
        model.remove(*other);
    model.moveBefore(copy.getStep(), op);
    to.scope = op->getBlock();
  }
}
