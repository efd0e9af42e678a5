//===- Candidates.h - Which allocations can be planned ----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PLAN_CANDIDATES_H
#define EXG_TRANSFORMS_PLAN_CANDIDATES_H

#include "Analysis/BufferAliases.h"
#include "Analysis/Calls.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::exg {

struct Candidates {
  SmallVector<memref::AllocOp> allocations;
  /// For those that outlive a trip of their loops; see Rotating.h.
  DenseMap<Operation *, SmallVector<Value>> carriers;
  /// The deallocations that free none but those.
  SetVector<Operation *> deallocations;
  /// The other allocations, each with why it stays on the heap.
  SmallVector<std::pair<memref::AllocOp, std::string>> refused;
};

/// Whether only sequential branches and loops lie around `op` in its function.
bool runsOneAtATime(Operation *op);

/// Refuses the allocations that lie in no graph or `func.func` of `module`
/// itself.
Candidates findOutsiders(ModuleOp module);

class CandidateFinder {
public:
  /// Its callees must have been seen. `hasOneArena` refuses other memory spaces
  /// than the default, and `hasStaticArena` the sizes without a bound.
  Candidates find(FunctionOpInterface function, bool hasOneArena,
                  bool hasStaticArena);
  /// Follows buffers with what is known of the functions seen.
  BufferAliases findAliases(FunctionOpInterface function) const;

private:
  /// For each function, what it does with its arguments.
  DenseMap<StringAttr, SmallVector<BufferAliases::Fate>> fates;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_CANDIDATES_H
