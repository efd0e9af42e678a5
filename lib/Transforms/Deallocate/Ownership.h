//===- Ownership.h - Who has to free a buffer -------------------*- C++ -*-===//
//
// A function *owns* what it allocates on the heap and the new buffers that its
// calls return, unless the program already frees or keeps them. It frees what
// it owns, or returns it as a *new* result, which its caller then owns.
//
// An owned buffer is *local* if nothing refers to it once its block ends. The
// others *travel*, by the terminators of branches and loops and to later
// blocks.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_DEALLOCATE_OWNERSHIP_H
#define EXG_TRANSFORMS_DEALLOCATE_OWNERSHIP_H

#include "Analysis/BufferAliases.h"
#include "Analysis/Calls.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::exg {

/// What the callers of a function may assume.
struct Contract {
  bool operator==(const Contract &other) const {
    return isNew == other.isNew && isTaken == other.isTaken;
  }

  /// For each result. Any other may be a view of an argument.
  llvm::BitVector isNew;
  /// For each argument: whether the function may free or store it.
  llvm::BitVector isTaken;
};

/// By the name of the function.
using Contracts = DenseMap<StringAttr, Contract>;

Contracts inferContracts(const FunctionOrder &order);

/// Whether `region` is the body of a function, or of an op with channels.
bool canPassFlags(Region &region);

class Ownership {
public:
  Ownership(FunctionOpInterface function, const Contracts &contracts);

  /// A local buffer, and the op after which nothing uses it.
  struct Local {
    Value buffer;
    Operation *lastUser;
  };
  /// A buffer that cannot be freed, and the op that is to blame.
  struct Kept {
    Value buffer;
    Operation *keeper;
    /// Whether the program gives it to another owner.
    bool isHandedOn;
  };

  ArrayRef<Local> getLocals() const { return locals; }
  ArrayRef<Kept> getKept() const { return kept; }
  /// Returns all that may refer to a travelling buffer.
  ArrayRef<Value> getTravellers() const { return travellers.getArrayRef(); }

  /// Whether `value` is where a travelling buffer is made.
  bool startsToTravel(Value value) const { return starts.contains(value); }
  /// Whether `value` may refer to a travelling buffer made in `scope`.
  bool mayHoldTraveller(Value value, Operation *scope) const;
  bool holdsOnlyTravellers(Value value) const;
  bool mayAlias(Value a, Value b) const;

  /// Returns what the body lets callers assume.
  Contract getContract() const;

private:
  bool isMadeOnHeap(Value root) const;
  bool takes(OpOperand &use) const;
  OpOperand *findTaker(ArrayRef<Value> values) const;
  void classify(const BufferAliases::Root &root);

  FunctionOpInterface function;
  const Contracts &contracts;
  BufferAliases aliases;
  /// No flag can go along with this, so nothing may travel in the function.
  Operation *unknownJump;
  SmallVector<Local> locals;
  SmallVector<Kept> kept;
  DenseSet<Value> starts;
  SetVector<Value> travellers;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_DEALLOCATE_OWNERSHIP_H
