//===- Conflicts.cpp - Why two buffers cannot be one ----------------------===//

#include "Transforms/Bufferize/Conflicts.h"

using namespace mlir;
using namespace mlir::exg;

std::string Conflict::describe(const Model &model) const {
  std::string writer = model.describe(*write->step);
  if (victim.kind == Reach::Kind::Outlasts)
    return writer + " would overwrite a value that outlasts the call";
  if (victim.kind == Reach::Kind::Unknown)
    return writer + " is followed by too many writes to tell whether the old "
                    "value is still read";
  if (victim.access->writes())
    return writer + " would write two results to one place";
  if (victim.access->step == write->step)
    return writer + " would overwrite what it reads at other indices";
  return writer + " would overwrite what " +
         model.describe(*victim.access->step) + " reads later";
}

bool Interference::isIdle(const Access &write) const {
  if (copies == Copies::Stay || !write.twin)
    return false;
  Buffer *other = &write.view->getBuffer() == &inner ? &outer : &inner;
  return &write.twin->view->getBuffer() == other &&
         write.view->part.isSameView(write.twin->view->part);
}

Reach Interference::findVictim(Access &write, Buffer &other) const {
  for (Access *access : write.step->accesses) {
    if (&access->view->getBuffer() != &other ||
        !write.footprint.mayOverlap(access->footprint))
      continue;
    if (access->writes() ||
        (access->reads() &&
         !((write.twin == access || model.isElementwise(write, *access)) &&
           write.view->part.isSameOrDisjoint(access->view->part))))
      return {Reach::Kind::Found, access};
  }
  return findRead(model.getTimeline(), other, *write.step, write.footprint,
                  &other == &inner ? &extent : nullptr);
}

std::optional<Conflict> Interference::findHiddenConflict() const {
  const Timeline &timeline = model.getTimeline();
  Period period = getLifetime(timeline, inner);
  while (Step *step = model.getOpaqueWrites().findFirst({}, period)) {
    Access *write =
        *llvm::find_if(step->accesses, std::mem_fn(&Access::writes));
    for (Access *access : step->accesses)
      if (access->reads() && &access->view->getBuffer() == &inner &&
          !isIdle(*write))
        return Conflict{write, {Reach::Kind::Found, access}};
    if (Reach victim = isIdle(*write)
                           ? Reach()
                           : findRead(timeline, inner, *step, {extent}))
      return Conflict{write, victim};
    period.begin = step->begin + 1;
  }
  return std::nullopt;
}

std::optional<Conflict> Interference::findConflict(Buffer &written,
                                                   Time from) const {
  Buffer &other = &written == &inner ? outer : inner;
  Period period = getLifetime(model.getTimeline(), other);
  period.begin = std::max(period.begin, from);
  Footprint shared = {extent};
  while (Step *step = written.writes.findFirst(shared, period)) {
    for (Access *write : step->accesses) {
      if (!write->writes() || &write->view->getBuffer() != &written ||
          !shared.mayOverlap(write->footprint) || isIdle(*write))
        continue;
      if (Reach victim = findVictim(*write, other))
        return Conflict{write, victim};
    }
    period.begin = step->begin + 1;
  }
  return std::nullopt;
}
