//===- Traffic.h - How many bytes go to and from a buffer -------*- C++ -*-===//
//
// An estimate, for choosing between memories. An op moves each element that it
// names once for a read and once for a write, in each trip of the loops around
// it. Caches are not modelled, and every arm of a branch counts as taken.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_TRAFFIC_H
#define EXG_ANALYSIS_TRAFFIC_H

#include "Analysis/BufferAliases.h"

namespace mlir::exg {

/// Where an op may get any of several buffers, they share its traffic.
uint64_t estimateTraffic(const BufferAliases &aliases,
                         const BufferAliases::Root &root);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_TRAFFIC_H
