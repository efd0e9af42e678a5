//===- WholeVectors.cpp - Loading and storing packs at once ---------------===//

#include "CodeGen/CPU/WholeVectors.h"

#include "Analysis/Structure.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::exg;

/// Whether `access` reaches the element that lies `lane` after that of `first`.
template <typename Op>
static bool isNeighbour(Op first, Op access, int64_t lane) {
  MemRefType type = first.getMemRefType();
  // A vector of `i1` would lie in bits, and one of `i48` without gaps.
  Type element = type.getElementType();
  if (!access || access.getMemRef() != first.getMemRef() ||
      type.getRank() == 0 || !type.isLastDimUnitStride() ||
      getBitWidth(element) != 8 * getElementBytes(element))
    return false;
  std::optional<int64_t> start = getConstantIntValue(first.getIndices().back());
  return start &&
         getConstantIntValue(access.getIndices().back()) == *start + lane &&
         llvm::equal(first.getIndices().drop_back(),
                     access.getIndices().drop_back());
}

/// Returns the last of the loads that `pack` takes, unless there may be a write
/// between them.
static Operation *findLastLoad(vector::FromElementsOp pack) {
  SmallPtrSet<Operation *, 16> loads;
  Operation *last = pack.getElements().front().getDefiningOp();
  for (Value lane : pack.getElements()) {
    Operation *load = lane.getDefiningOp();
    if (load->getBlock() != last->getBlock())
      return nullptr;
    loads.insert(load);
    last = last->isBeforeInBlock(load) ? load : last;
  }
  constexpr int kMostBetween = 256;
  Operation *op = last;
  for (int passed = 0; !loads.empty(); op = op->getPrevNode())
    if (!loads.erase(op) &&
        (++passed > kMostBetween ||
         !(isa<memref::LoadOp>(op) || isMemoryEffectFree(op))))
      return nullptr;
  return last;
}

static void loadWhole(vector::FromElementsOp pack) {
  auto first = pack.getElements().front().getDefiningOp<memref::LoadOp>();
  if (!first || pack.getType().getRank() != 1)
    return;
  for (auto [lane, element] : llvm::enumerate(pack.getElements()))
    if (!isNeighbour(first, element.getDefiningOp<memref::LoadOp>(), lane))
      return;
  Operation *last = findLastLoad(pack);
  if (!last)
    return;
  SmallVector<Value> lanes(pack.getElements());
  IRRewriter rewriter(last);
  rewriter.setInsertionPointAfter(last);
  rewriter.replaceOpWithNewOp<vector::LoadOp>(
      pack, pack.getType(), first.getMemRef(), first.getIndices());
  for (Value lane : lanes)
    if (lane.use_empty())
      lane.getDefiningOp()->erase();
}

static void storeWhole(memref::StoreOp first) {
  auto lanes = first.getValue().getDefiningOp<vector::ToElementsOp>();
  if (!lanes || lanes.getSource().getType().getRank() != 1)
    return;
  SmallVector<memref::StoreOp> stores;
  Operation *next = first;
  for (auto [lane, element] : llvm::enumerate(lanes.getElements())) {
    while (next && isMemoryEffectFree(next))
      next = next->getNextNode();
    auto store = dyn_cast_if_present<memref::StoreOp>(next);
    if (!isNeighbour(first, store, lane) || store.getValue() != element)
      return;
    stores.push_back(store);
    next = next->getNextNode();
  }
  OpBuilder builder(first);
  vector::StoreOp::create(builder, first.getLoc(), lanes.getSource(),
                          first.getMemRef(), first.getIndices());
  for (memref::StoreOp store : stores)
    store.erase();
}

void exg::accessWholeVectors(GraphOp graph) {
  SmallVector<vector::FromElementsOp> packs;
  SmallVector<memref::StoreOp> firstStores;
  visitOutsideKernels(graph, [&](Operation *op) {
    if (auto pack = dyn_cast<vector::FromElementsOp>(op))
      packs.push_back(pack);
    if (auto store = dyn_cast<memref::StoreOp>(op))
      if (auto lane = dyn_cast<OpResult>(store.getValue());
          lane && lane.getResultNumber() == 0)
        firstStores.push_back(store);
  });
  llvm::for_each(packs, loadWhole);
  llvm::for_each(firstStores, storeWhole);
}
