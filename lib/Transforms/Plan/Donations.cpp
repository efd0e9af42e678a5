//===- Donations.cpp - Scratch in the bytes of donated inputs -------------===//
//
// The choice is greedy: of the buffers that are live at the peak, the largest
// that still fits moves out. Several peaks may be equally high, so the moves
// are kept only up to the last that gained something.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Plan/Donations.h"

#include "IR/Sizes.h"

using namespace mlir;
using namespace mlir::exg;

static Operation *findLastUser(BlockArgument input,
                               const BufferAliases &aliases) {
  Operation *last = nullptr;
  for (Operation *access :
       aliases.getRoots()[aliases.getRootsOf(input).front()].accesses)
    if (Operation *op = input.getOwner()->findAncestorOpInBlock(*access);
        !last || last->isBeforeInBlock(op))
      last = op;
  return last;
}

static bool canLieIn(const Donation &donation, memref::AllocOp alloc,
                     const exg::Liveness &liveness) {
  return alloc.getType().hasStaticShape() && !alloc.getAlignment() &&
         !alloc.getType().getMemorySpace() &&
         getElementBytes(alloc.getType().getElementType()) <=
             getElementBytes(getElementTypeOrSelf(donation.input)) &&
         (!donation.lastUser || liveness.getSpan(alloc).begin >=
                                    liveness.getSpan(donation.lastUser).end);
}

static void addBytes(MutableArrayRef<int64_t> live,
                     const planning::Buffer &buffer, int64_t sign) {
  for (const planning::Piece &piece : buffer.pieces)
    for (int64_t time : llvm::seq(piece.times.begin, piece.times.end))
      live[time] += sign * buffer.size;
}

/// Returns the positions of the buffers that move, from among `candidates`.
static SmallVector<size_t> chooseTenants(ArrayRef<planning::Buffer> buffers,
                                         SmallVector<size_t> candidates,
                                         int64_t capacity, size_t numSteps,
                                         planning::Offsets &offsets) {
  constexpr size_t kMaxAttempts = 256;
  constexpr int64_t kBudget = 100'000;
  SmallVector<int64_t, 0> live(numSteps);
  for (const planning::Buffer &buffer : buffers)
    addBytes(live, buffer, 1);
  llvm::stable_sort(candidates, [&](size_t a, size_t b) {
    return buffers[a].size > buffers[b].size;
  });

  SmallVector<size_t> tenants;
  SmallVector<planning::Buffer, 0> moved;
  int64_t least = *llvm::max_element(live);
  for (size_t attempts = 0; attempts < kMaxAttempts; ++attempts) {
    int64_t peak = llvm::max_element(live) - live.begin();
    auto *next = llvm::find_if(candidates, [&](size_t position) {
      return llvm::any_of(buffers[position].pieces,
                          [&](const planning::Piece &piece) {
                            return piece.times.overlaps({peak, peak + 1});
                          });
    });
    if (next == candidates.end())
      break;
    size_t position = *next;
    candidates.erase(next);
    moved.push_back(buffers[position]);
    planning::Packing packing = planning::pack(moved, {capacity, kBudget});
    if (packing.size > capacity) {
      moved.pop_back();
      continue;
    }
    tenants.push_back(position);
    addBytes(live, buffers[position], -1);
    if (int64_t now = *llvm::max_element(live); now < least)
      std::tie(least, offsets) = std::tie(now, packing.offsets);
  }
  tenants.truncate(offsets.size());
  return tenants;
}

SmallVector<Donation, 0>
exg::chooseDonations(GraphOp entry, const BufferAliases &aliases,
                     const exg::Liveness &liveness,
                     SmallVectorImpl<memref::AllocOp> &allocs,
                     SmallVectorImpl<planning::Buffer> &buffers) {
  SmallVector<Donation, 0> donations;
  for (BlockArgument input : entry.getArguments()) {
    auto type = dyn_cast<MemRefType>(input.getType());
    if (!type || !hasByteSize(type) || !type.getLayout().isIdentity() ||
        !entry.getArgAttr(input.getArgNumber(), ExgDialect::kDonatedAttrName))
      continue;
    Donation donation{input, findLastUser(input, aliases)};
    auto candidates =
        llvm::filter_to_vector(llvm::seq(allocs.size()), [&](size_t position) {
          return buffers[position].size <= getByteSize(type) &&
                 canLieIn(donation, allocs[position], liveness);
        });
    planning::Offsets offsets;
    SmallVector<size_t> tenants =
        chooseTenants(buffers, candidates, getByteSize(type),
                      liveness.getSteps().size() + 1, offsets);
    for (auto [position, offset] : llvm::zip_equal(tenants, offsets))
      donation.tenants.emplace_back(allocs[position], offset);
    llvm::sort(tenants, std::greater<>());
    for (size_t position : tenants) {
      allocs.erase(allocs.begin() + position);
      buffers.erase(buffers.begin() + position);
    }
    if (!tenants.empty())
      donations.push_back(std::move(donation));
  }
  return donations;
}

void exg::buildSlots(const Donation &donation) {
  IRRewriter rewriter(donation.input.getContext());
  if (donation.lastUser)
    rewriter.setInsertionPointAfter(donation.lastUser);
  else
    rewriter.setInsertionPointToStart(donation.input.getOwner());
  Value arena = ReclaimOp::create(
      rewriter, donation.input.getLoc(),
      rewriter.getType<ArenaType>(getByteSize(donation.input.getType())),
      donation.input);
  for (auto [alloc, offset] : donation.tenants) {
    rewriter.setInsertionPoint(alloc);
    rewriter.replaceOpWithNewOp<SlotOp>(alloc, alloc.getType(), arena, offset);
  }
}
