//===- Tiers.h - Memory spaces with capacities and costs --------*- C++ -*-===//
//
// Turns the allocations of a function into a problem of Planning/Placement.h.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_PLAN_TIERS_H
#define EXG_TRANSFORMS_PLAN_TIERS_H

#include "Analysis/BufferAliases.h"
#include "Planning/Placement.h"
#include "Report/Report.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::exg {

class Tiers {
public:
  /// Each text is `SPACE:CAPACITY:COST`. Unless one names the default space,
  /// that has no limit and costs more than any other.
  static FailureOr<Tiers> parse(ArrayRef<std::string> texts, Location loc);

  bool empty() const { return spaces.empty(); }

  /// Chooses the space of each of `allocs` that has none and `mayMove`. Those
  /// of their `buffers` that end up in a space with a capacity get fixed
  /// offsets.
  LogicalResult place(FunctionOpInterface function,
                      ArrayRef<memref::AllocOp> allocs,
                      MutableArrayRef<planning::Buffer> buffers,
                      const BufferAliases &aliases,
                      function_ref<bool(memref::AllocOp)> mayMove);

  /// Returns the figures of all functions so far.
  std::vector<MemoryReport::Tier> getFigures() const { return figures; }

private:
  LogicalResult add(StringRef text, Location loc);
  void add(Attribute space, planning::Tier tier);
  void record(const planning::PlacementProblem &problem,
              const planning::Placement &placement);

  SmallVector<Attribute> spaces;
  SmallVector<planning::Tier> tiers;
  std::vector<MemoryReport::Tier> figures;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_TIERS_H
