//===- AssignCapacities.cpp - A capacity for each size from data ----------===//

#include "Transforms/Expand/AssignCapacities.h"

#include "Analysis/Appends.h"
#include "Analysis/Capacities.h"
#include "Analysis/DerivedCapacities.h"
#include "Analysis/Shapes.h"
#include "IR/Locations.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "Transforms/Expand/Admission.h"
#include "Transforms/ExtentBuilders.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

static CapacityOp getCapacityOp(const Extent &extent) {
  const Extent::Atom *atom = extent.getAtom();
  return atom && atom->leaf.value ? atom->leaf.value.getDefiningOp<CapacityOp>()
                                  : nullptr;
}

static void merge(CapacityOp kept, CapacityOp other) {
  if (kept == other)
    return;
  other.replaceAllUsesWith(kept.getResult());
  other.erase();
}

/// Moves them to the start, where they may be used everywhere.
static void gatherCapacities(GraphOp graph) {
  SmallVector<CapacityOp> all;
  graph.walk([&](Operation *op) {
    if (auto capacity = dyn_cast<CapacityOp>(op))
      all.push_back(capacity);
    if (auto extent = dyn_cast<ExtentOp>(op); extent && !extent.getBound()) {
      OpBuilder builder(op);
      extent.getBoundMutable().assign(all.emplace_back(CapacityOp::create(
          builder, op->getLoc(), builder.getIndexType(), /*label=*/nullptr)));
    }
  });
  DenseMap<StringAttr, CapacityOp> named;
  for (CapacityOp op : llvm::reverse(all)) {
    op->moveBefore(&graph.getBody()->front());
    if (op.getLabel())
      merge(named.try_emplace(op.getLabelAttr(), op).first->second, op);
  }
}

/// An append can stay in its store only if the next has the same capacity.
static void shareWithEarlierStore(tensor::InsertSliceOp stow) {
  std::optional<Append> append = Append::find(stow);
  if (!append)
    return;
  for (unsigned dim : llvm::seq(stow.getType().getRank())) {
    CapacityOp earlier = getCapacityOp(findExtent(append->store, dim)),
               own = getCapacityOp(findExtent(stow, dim));
    if (earlier && own && !earlier.getLabel() && !own.getLabel())
      merge(earlier, own);
  }
}

/// Checks the bound that `op` states, and leaves it only the capacity of that.
static LogicalResult widenBound(ExtentOp op) {
  Extent bound = findExtent(op.getBound());
  if (op.getBound().getDefiningOp<CapacityOp>()) {
    // This tells it from those whose bound only comes to be that capacity.
    op.setCapacity("");
    return success();
  }
  std::optional<Extent> capacity =
      followsFromSizes(bound) ? findCapacity(bound) : std::nullopt;
  if (!capacity)
    return op.emitOpError("has a bound that does not follow from sizes; pass "
                          "that through an exg.extent too");
  OpBuilder builder(op);
  if (*capacity != bound)
    Admission(builder, op.getLoc())
        .atMost(findExtent(op.getCount()), bound, "a size exceeds its bound");
  op.getBoundMutable().assign(
      buildExtent(builder, op.getLoc(), Extent::max(*capacity, 0)));
  return success();
}

void exg::shareCapacities(GraphOp graph) {
  gatherCapacities(graph);
  graph.walk(shareWithEarlierStore);
}

namespace {
class Assigner {
public:
  explicit Assigner(GraphOp graph);

  LogicalResult run();

private:
  bool tryDerive(CapacityOp op);
  LogicalResult leaveToCaller(CapacityOp op);
  std::string chooseName(CapacityOp op);
  void replace(CapacityOp op, Value value, std::optional<StringRef> name);
  LogicalResult checkBoundsUsed();

  GraphOp graph;
  /// Those of the open dimensions, and of the capacities that callers know.
  SetVector<StringAttr> names;
  NamedAttrList bounds;
};
} // namespace

Assigner::Assigner(GraphOp graph)
    : graph(graph), bounds(cast_if_present<DictionaryAttr>(
                        graph->removeAttr(ExgDialect::kBoundsAttrName))) {
  for (Value dim : getOpenDims(graph))
    names.insert(
        StringAttr::get(graph.getContext(), getOpenDim(dim).getName()));
}

/// Returns the ops that state `op` as their bound.
static SmallVector<ExtentOp> getBounded(CapacityOp op) {
  SmallVector<ExtentOp> bounded;
  for (Operation *user : op->getUsers())
    if (auto extent = dyn_cast<ExtentOp>(user); extent && extent.getCapacity())
      bounded.push_back(extent);
  return bounded;
}

void Assigner::replace(CapacityOp op, Value value,
                       std::optional<StringRef> name) {
  for (ExtentOp extent : getBounded(op))
    extent.setCapacity(name);
  op.replaceAllUsesWith(value);
  op.erase();
}

bool Assigner::tryDerive(CapacityOp op) {
  std::optional<Extent> derived =
      op.getLabel() ? std::nullopt : deriveCapacity(op, getBounded(op));
  if (!derived)
    return false;
  // Upstream refuses slices of a tensor whose type says that it is empty.
  if (derived->getConstant())
    derived = Extent::max(*derived, 1);
  OpBuilder builder(op);
  IRMapping mapping;
  mapping.map(graph.getArguments(), graph.getArguments());
  // Some of what it follows from may be computed only later.
  Extent early = derived->substitute([&](Extent::Leaf leaf) {
    return Extent::of(
        {cloneComputation(builder, leaf.value, mapping), leaf.dim});
  });
  replace(op, buildExtent(builder, op.getLoc(), early), std::nullopt);
  return true;
}

std::string Assigner::chooseName(CapacityOp op) {
  if (op.getLabel())
    return op.getLabel()->str();
  StringRef given = getLocationName(op.getLoc());
  auto isTaken = [&](StringRef name) {
    return names.contains(StringAttr::get(op.getContext(), name)) ||
           llvm::any_of(graph.getOps<CapacityOp>(), [&](CapacityOp other) {
             return other.getLabel() == name;
           });
  };
  std::string name = given.str();
  for (unsigned number = given.empty() ? 0 : 1; name.empty() || isTaken(name);
       ++number)
    name = (given.empty() ? "capacity" : given.str() + "_") +
           std::to_string(number);
  return name;
}

LogicalResult Assigner::leaveToCaller(CapacityOp op) {
  constexpr int64_t kTypical = 128;
  OpBuilder builder(op);
  StringAttr name = builder.getStringAttr(chooseName(op));
  if (name.empty() || !names.insert(name))
    return op.emitOpError()
           << "needs a name that is not empty, and that no open dimension has";
  if (auto bound = cast_if_present<IntegerAttr>(bounds.erase(name))) {
    if (bound.getInt() < 1 || bound.getInt() > kMaxBufferBytes)
      return emitError(op.getLoc()) << "the bound of the capacity " << name
                                    << " must be from 1 to " << kMaxBufferBytes;
    replace(op, buildExtent(builder, op.getLoc(), bound.getInt()), name);
    return success();
  }
  unsigned position = getOpenDims(graph).size();
  Attribute open = builder.getAttr<OpenDimAttr>(name, kTypical, std::nullopt,
                                                /*capacity=*/true);
  (void)graph.insertArgument(position, builder.getIndexType(),
                             builder.getDictionaryAttr(builder.getNamedAttr(
                                 ExgDialect::kOpenAttrName, open)),
                             op.getLoc());
  replace(op, graph.getArgument(position), name);
  return success();
}

LogicalResult Assigner::checkBoundsUsed() {
  if (bounds.empty())
    return success();
  InFlightDiagnostic diag = emitError(graph.getLoc())
                            << "the bound of " << bounds.begin()->getName()
                            << " is for no input, dimension or capacity; those "
                               "that can have one are: ";
  llvm::interleaveComma(names, diag,
                        [&](StringAttr name) { diag << name.getValue(); });
  return diag << (names.empty() ? "none" : "");
}

LogicalResult Assigner::run() {
  // In order, so that no bound has to be followed through others.
  if (graph.walk([](ExtentOp op) { return WalkResult(widenBound(op)); })
          .wasInterrupted())
    return failure();
  // One may follow from another, so those that come first are given up first.
  SetVector<CapacityOp> inOrder;
  graph.walk([&](ExtentOp op) {
    if (auto capacity = op.getBound().getDefiningOp<CapacityOp>())
      inOrder.insert(capacity);
  });
  inOrder.insert_range(graph.getOps<CapacityOp>());
  for (auto left = inOrder.takeVector(); !left.empty();) {
    size_t before = left.size();
    llvm::erase_if(left, [&](CapacityOp op) { return tryDerive(op); });
    if (left.size() != before)
      continue;
    if (failed(leaveToCaller(left.front())))
      return failure();
    left.erase(left.begin());
  }
  return checkBoundsUsed();
}

/// Stores that share a capacity check a size each time that they pass it on.
static void removeRepeatedCheck(ExtentOp op) {
  auto earlier = op.getCount().getDefiningOp<ExtentOp>();
  if (earlier && findExtent(earlier.getBound()) == findExtent(op.getBound()))
    IRRewriter(op).replaceOp(op, earlier);
}

LogicalResult exg::assignCapacities(GraphOp graph) {
  if (failed(Assigner(graph).run()))
    return failure();
  graph.walk(removeRepeatedCheck);
  return success();
}
