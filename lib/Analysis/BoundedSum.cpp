//===- BoundedSum.cpp - Linear sums of bounded integers -------------------===//
//
// Each unknown is shifted to start at zero, with a positive factor. Summands
// that together cover a range without gaps become one: `x + 8 * y`, with x in
// [0, 7] and y in [0, 3], is any number in [0, 31]. What is left is searched
// from the largest factor down, pruned by range and by divisibility.
//
//===----------------------------------------------------------------------===//

#include "Analysis/BoundedSum.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir::exg;

void BoundedSum::add(int64_t factor, int64_t min, int64_t max) {
  least += factor * (factor < 0 ? max : min);
  if (factor != 0 && min != max)
    summands.push_back({std::abs(factor), max - min});
}

/// Tries each multiple of the largest factor that leaves a remainder within the
/// reach of the others. For boxes in one array there are at most two.
bool BoundedSum::search(llvm::ArrayRef<Summand> summands, int64_t value,
                        int &budget) {
  if (summands.empty())
    return value == 0;
  Summand largest = summands.back();
  int64_t reach = 0, divisor = largest.factor;
  for (Summand summand : summands.drop_back()) {
    reach += summand.factor * summand.bound;
    divisor = std::gcd(divisor, summand.factor);
  }
  if (value < 0 || value % divisor != 0)
    return false;
  int64_t first = llvm::divideCeilSigned(value - reach, largest.factor);
  int64_t last = std::min(largest.bound, value / largest.factor);
  for (int64_t x = std::max<int64_t>(first, 0); x <= last; ++x) {
    --budget;
    if (budget < 0 ||
        search(summands.drop_back(), value - x * largest.factor, budget))
      return true;
  }
  return false;
}

bool BoundedSum::mayEqual(int64_t value) const {
  llvm::SmallVector<Summand, 8> sorted = summands, merged;
  llvm::sort(sorted, [](Summand a, Summand b) { return a.factor < b.factor; });
  // A summand that fills the gaps of a larger one absorbs it.
  for (Summand summand : sorted) {
    Summand *finer = llvm::find_if(merged, [&](Summand other) {
      return summand.factor % other.factor == 0 &&
             summand.factor / other.factor <= other.bound + 1;
    });
    if (finer == merged.end())
      merged.push_back(summand);
    else
      finer->bound += summand.factor / finer->factor * summand.bound;
  }
  int budget = 256;
  return search(merged, value - least, budget);
}
