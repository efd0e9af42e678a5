//===- Floating.cpp - Which allocations can be made anywhere --------------===//

#include "Transforms/Bufferize/Floating.h"

#include "Analysis/BufferAliases.h"
#include "Analysis/Capacities.h"
#include "Analysis/Shapes.h"
#include "Transforms/Bufferize/Checks.h"
#include "Transforms/ExtentBuilders.h"

using namespace mlir;
using namespace mlir::exg;

/// Computes the sizes of `allocs` from the arguments, where that is safe, and
/// drops the others. A scalar argument may hold anything while a test keeps it
/// from being used, so it counts only in a shape that is allocated in any case.
static void resolveSizes(FunctionOpInterface function,
                         SmallVectorImpl<memref::AllocOp> &allocs) {
  Block &entry = function.front();
  SmallVector<Extents> certain;
  auto isKnown = [&](const Extents &shape, bool isCertain) {
    return llvm::all_of(shape, [&](const Extent &extent) {
      return extent.allLeaves([&](Extent::Leaf leaf) {
        return isa<BlockArgument>(leaf.value) &&
               leaf.value.getParentBlock() == &entry && !isTensor(leaf.value) &&
               (leaf.dim || isCertain);
      });
    });
  };
  OpBuilder builder = OpBuilder::atBlockBegin(&entry);
  SmallVector<std::pair<Extent, Value>> built;
  auto getSize = [&](const Extent &extent) {
    auto *known =
        llvm::find_if(built, [&](auto &size) { return size.first == extent; });
    return known != built.end()
               ? known->second
               : built
                     .emplace_back(
                         extent,
                         buildExtent(builder, function.getLoc(), extent))
                     .second;
  };
  llvm::erase_if(allocs, [&](memref::AllocOp alloc) {
    if (alloc.getDynamicSizes().empty())
      return false;
    Extents shape = findShape(alloc);
    bool isCertain = llvm::is_contained(certain, shape);
    if (!isCertain && alloc->getBlock() == &entry) {
      certain.push_back(shape);
      isCertain = true;
    }
    if (!isKnown(shape, isCertain))
      return true;
    SmallVector<Value> sizes;
    for (auto [stated, extent] :
         llvm::zip_equal(alloc.getType().getShape(), shape))
      if (ShapedType::isDynamic(stated))
        sizes.push_back(getSize(extent));
    alloc.getDynamicSizesMutable().assign(sizes);
    return false;
  });
}

/// A buffer that later blocks use is made once, ahead of them all. That needs
/// each instance to be forgotten by the time of the next.
static void dropUnconfined(FunctionOpInterface function,
                           SmallVectorImpl<memref::AllocOp> &allocs) {
  std::optional<BufferAliases> aliases;
  llvm::erase_if(allocs, [&](memref::AllocOp alloc) {
    if (alloc->getParentRegion()->hasOneBlock())
      return false;
    if (!aliases)
      aliases.emplace(function);
    ArrayRef<unsigned> ids = aliases->getRootsOf(alloc);
    if (ids.empty())
      return true;
    const BufferAliases::Root &root = aliases->getRoots()[ids.front()];
    return root.escape || llvm::any_of(root.aliases, [](Value alias) {
             return !isa_and_present<ViewLikeOpInterface, memref::AllocOp,
                                     CallOpInterface>(alias.getDefiningOp());
           });
  });
}

DenseSet<Operation *> exg::prepareToFloat(FunctionOpInterface function,
                                          const DraftNotes &notes) {
  if (isOpenGraph(function))
    hoistEntryScalars(function);
  SmallVector<memref::AllocOp> allocs;
  function.walk([&](memref::AllocOp alloc) {
    if (!notes.userOps.contains(alloc))
      allocs.push_back(alloc);
  });
  if (isa<GraphOp>(function))
    llvm::erase_if(allocs, [](memref::AllocOp alloc) {
      return !llvm::all_of(alloc->getOperands(),
                           [](Value size) { return isKnownOnEntry(size); });
    });
  else
    resolveSizes(function, allocs);
  dropUnconfined(function, allocs);
  return {allocs.begin(), allocs.end()};
}
