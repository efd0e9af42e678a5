//===- Capacities.h - How large an extent can be ----------------*- C++ -*-===//
//
// A value is *known on entry* if scalar arithmetic computes it from the
// arguments of its function, and from their shapes. A *capacity* of an extent
// is a bound on it that is known on entry. Work follows extents, and memory
// capacities:
//
//   for %i = 0 to %n step 64       the extent of a tile is min(64, n - i),
//     ...                          and its capacity min(64, n)
//
// A size that depends on data is the result of an `exg.extent`, whose bound
// gives its capacity. An `exg.capacity` is one already.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_CAPACITIES_H
#define EXG_ANALYSIS_CAPACITIES_H

#include "Analysis/Extent.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::exg {

/// Whether `op` could run on entry, if its operands are there by then.
bool canRunOnEntry(Operation *op);

bool isKnownOnEntry(Value scalar);
/// The same, from only the arguments that `isGiven` accepts.
bool isKnownOnEntry(Value scalar, function_ref<bool(Value)> isGiven);
bool isKnownOnEntry(const Extent &extent);

/// Whether `extent` is arithmetic on sizes: those known on entry, and those
/// that an `exg.extent` has checked. Other numbers from data may be anything.
bool followsFromSizes(const Extent &extent);

/// Whether these are proved, also by what each `exg.extent` has checked.
bool isProvedEqual(const Extent &a, const Extent &b);
bool isProvedAtMost(const Extent &a, const Extent &b);

std::optional<Extent> findCapacity(const Extent &extent);

/// Returns a constant that `extent` is proved not to exceed.
std::optional<int64_t> findGreatest(const Extent &extent);

/// Whether `extent` is proved not to be negative, in any trip of the loops
/// whose counters it has.
bool staysNatural(const Extent &extent);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_CAPACITIES_H
