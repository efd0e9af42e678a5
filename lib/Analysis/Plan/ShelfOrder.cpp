//===- ShelfOrder.cpp - Checking that shelves in use are apart ------------===//

#include "Analysis/Plan/ShelfOrder.h"

using namespace mlir;
using namespace mlir::exg;

bool ShelfOrder::IsLower::operator()(ShelfOp a, ShelfOp b) const {
  if (a.getArena() != b.getArena())
    return a.getArena().getDefiningOp()->isBeforeInBlock(
        b.getArena().getDefiningOp());
  return a->isBeforeInBlock(b);
}

static bool areApart(ShelfOp lower, ShelfOp upper) {
  if (lower.getArena() != upper.getArena())
    return true;
  SetVector<Value> reached(llvm::from_range, upper.getBelow());
  for (size_t next = 0; next < reached.size() && !reached.contains(lower);
       ++next)
    if (auto shelf = reached[next].getDefiningOp<ShelfOp>();
        lower->isBeforeInBlock(shelf))
      reached.insert_range(shelf.getBelow());
  return reached.contains(lower);
}

LogicalResult ShelfOrder::occupy(SlotOp slot, Operation *at) {
  auto shelf = slot.getArena().getDefiningOp<ShelfOp>();
  if (!shelf)
    return success();
  auto [own, isNew] = shelves.try_emplace(shelf);
  own->second.push_back(slot);
  if (!isNew)
    return success();

  SlotOp other;
  if (own != shelves.begin() && !areApart(std::prev(own)->first, shelf))
    other = std::prev(own)->second.front();
  if (auto next = std::next(own);
      next != shelves.end() && !areApart(shelf, next->first))
    other = next->second.front();
  if (!other)
    return success();
  InFlightDiagnostic diag =
      emitError(slot.getLoc())
      << "at some sizes, the slot may overlap another that is live: neither "
         "shelf lies above the other";
  diag.attachNote(other.getLoc()) << "the other is here";
  diag.attachNote(at->getLoc()) << "both are live here";
  return diag;
}

void ShelfOrder::release(SlotOp slot) {
  auto shelf = slot.getArena().getDefiningOp<ShelfOp>();
  if (!shelf)
    return;
  auto own = shelves.find(shelf);
  llvm::erase(own->second, slot);
  if (own->second.empty())
    shelves.erase(own);
}
