//===- Accesses.cpp - Who touches a buffer, when and where ----------------===//

#include "Transforms/Bufferize/Accesses.h"

using namespace mlir;
using namespace mlir::exg;

/// The misses after which a search by time turns to one by place.
static constexpr size_t kPatience = 16;

bool Footprint::mayOverlap(const Footprint &other) const {
  return part.mayOverlap(other.part) && !(hole && hole->contains(other.part)) &&
         !(other.hole && other.hole->contains(part));
}

Footprint Footprint::widen(Operation *scope) const {
  // A hole that moves is not always there.
  bool holeStays = hole && hole->widen(scope).isSameView(*hole);
  return {part.widen(scope), holeStays ? hole : nullptr};
}

void AccessIndex::file(Access *access, bool isPresent) {
  if (!byPlace)
    return;
  const StridedRegion &region = *access->footprint.part.getBound();
  int64_t modulus = 0;
  StridedRegion::Span span = region.project(0);
  for (StridedRegion::Dim dim : region.getDims()) {
    if (dim.size <= 1)
      continue;
    // Widening and gaps make a span longer than the elements that it holds.
    StridedRegion::Span folded = region.project(dim.stride);
    if (folded.length * 2 <= dim.stride && span.length > dim.stride &&
        dim.stride > modulus)
      std::tie(modulus, span) = std::pair(dim.stride, folded);
  }
  Shelf &shelf = (*byPlace)[{modulus, llvm::Log2_64_Ceil(span.length)}];
  if (isPresent)
    shelf.emplace(span.first, span.first + span.length, access);
  else
    shelf.erase({span.first, span.first + span.length, access});
}

void AccessIndex::insert(Access *access) {
  byTime.insert(access);
  file(access, true);
}

void AccessIndex::erase(Access *access) {
  byTime.erase(access);
  file(access, false);
}

void AccessIndex::absorb(AccessIndex &other) {
  if (size() < other.size())
    std::swap(*this, other);
  for (Access *access : other)
    file(access, true);
  byTime.merge(other.byTime);
  other.byPlace.reset();
}

Step *AccessIndex::findByPlace(const Footprint &footprint, Period period) {
  if (!byPlace) {
    byPlace = std::make_unique<Shelves>();
    for (Access *access : byTime)
      file(access, true);
  }
  Step *first = nullptr;
  size_t numSeen = 0;
  for (auto &[key, shelf] : *byPlace) {
    auto [modulus, logLength] = key;
    StridedRegion::Span span = footprint.part.getBound()->project(modulus);
    for (auto entry = shelf.lower_bound(
             {span.first - (int64_t{1} << logLength) + 1, 0, nullptr});
         entry != shelf.end() && std::get<0>(*entry) < span.first + span.length;
         ++entry) {
      auto [begin, end, access] = *entry;
      if (++numSeen > 4 * kPatience && std::exchange(prefersPlace, false))
        return findFirst(footprint, period);
      Step *step = end > span.first ? access->step : nullptr;
      if (step && period.begin <= step->begin && step->begin <= period.end &&
          footprint.mayOverlap(access->footprint)) {
        first = step;
        period.end = step->begin;
      }
    }
  }
  prefersPlace = numSeen <= 4 * kPatience;
  return first;
}

Step *AccessIndex::findFirst(const Footprint &footprint, Period period) {
  if (byPlace && prefersPlace)
    return findByPlace(footprint, period);
  unsigned misses = 0;
  for (auto next = byTime.lower_bound(period.begin);
       next != byTime.end() && (*next)->step->begin <= period.end; ++next) {
    if (footprint.mayOverlap((*next)->footprint))
      return (*next)->step;
    if (++misses == kPatience && footprint.part.getBound())
      return findByPlace(footprint, period);
  }
  return nullptr;
}
