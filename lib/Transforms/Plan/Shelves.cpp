//===- Shelves.cpp - An arena whose size is computed on entry -------------===//

#include "Transforms/Plan/Shelves.h"

#include "Analysis/Estimates.h"
#include "Analysis/Plan/Arenas.h"
#include "Analysis/Shapes.h"
#include "IR/Sizes.h"
#include "Transforms/ExtentBuilders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/PatternMatch.h"
#include <map>

using namespace mlir;
using namespace mlir::exg;

SmallVector<planning::Sample>
exg::takeSamples(ArrayRef<memref::AllocOp> allocs,
                 ArrayRef<planning::Buffer> buffers) {
  SmallVector<planning::Sample> samples;
  for (Assume size : {Assume::Typical, Assume::Small, Assume::Large}) {
    planning::Sample &sample = samples.emplace_back();
    for (auto [alloc, buffer] : llvm::zip_equal(allocs, buffers)) {
      int64_t bytes =
          std::max<int64_t>(estimateBytes(memref::AllocOp(alloc), size), 1);
      sample.push_back(planning::Buffer::get(
          llvm::map_to_vector(buffer.pieces,
                              std::mem_fn(&planning::Piece::times)),
          llvm::alignTo(bytes, kStorageAlignment), kStorageAlignment));
    }
  }
  return samples;
}

void exg::buildShelves(RewriterBase &rewriter, Location loc, Attribute space,
                       ArrayRef<memref::AllocOp> allocs,
                       const planning::Stacking &stacking) {
  auto open = rewriter.getType<ArenaType>(ShapedType::kDynamic);
  Value arena = ArenaOp::create(rewriter, loc, open, space);
  SmallVector<ShelfOp> shelves(allocs.size());
  // Buffers of one size on the same shelves share theirs, as those of a model's
  // layers do.
  std::map<std::tuple<void *, int64_t, SmallVector<void *>>, ShelfOp> built;
  for (unsigned id : stacking.order) {
    memref::AllocOp alloc = allocs[id];
    Value bytes = alloc.getDynamicSizes().empty()
                      ? Value()
                      : alloc.getDynamicSizes().front();
    ArenaType type =
        bytes ? open
              : rewriter.getType<ArenaType>(getByteSize(alloc.getType()));
    SetVector<Value> below;
    for (unsigned lower : stacking.below[id])
      below.insert(shelves[lower]);
    auto addresses =
        llvm::map_to_vector(below, std::mem_fn(&Value::getAsOpaquePointer));
    llvm::sort(addresses);
    ShelfOp &shelf =
        built[{bytes.getAsOpaquePointer(), type.getSize(), addresses}];
    if (!shelf)
      shelf = ShelfOp::create(rewriter, alloc.getLoc(), type, arena, bytes,
                              below.getArrayRef());
    shelves[id] = shelf;
  }
  for (auto [alloc, shelf] : llvm::zip_equal(allocs, shelves)) {
    rewriter.setInsertionPoint(alloc);
    rewriter.replaceOpWithNewOp<SlotOp>(alloc, memref::AllocOp(alloc).getType(),
                                        shelf, 0);
  }
}

ShelfPlaces::ShelfPlaces(OpBuilder &builder, ArenaOp arena,
                         function_ref<Value(Value)> getBytes) {
  Location loc = arena.getLoc();
  Value zero = buildExtent(builder, loc, 0),
        spare = buildExtent(builder, loc, kStorageAlignment - 1),
        mask = buildExtent(builder, loc, -kStorageAlignment);
  auto raise = [&](Value &height, Value other) {
    height = height == zero
                 ? other
                 : arith::MaxUIOp::create(builder, loc, height, other);
  };
  DenseMap<Value, Value> ends;
  end = zero;
  for (ShelfOp shelf : getShelves(arena)) {
    Value start = zero;
    for (Value below : shelf.getBelow())
      raise(start, ends.at(below));
    Value bytes = shelf.getBytes()
                      ? getBytes(shelf.getBytes())
                      : buildExtent(builder, loc, shelf.getType().getSize());
    bytes = builder.createOrFold<arith::AndIOp>(
        loc, builder.createOrFold<arith::AddIOp>(loc, bytes, spare), mask);
    ends[shelf] = builder.createOrFold<arith::AddIOp>(loc, start, bytes);
    starts.emplace_back(shelf, start);
    if (llvm::none_of(shelf->getUsers(), llvm::IsaPred<ShelfOp>))
      raise(end, ends.at(shelf));
  }
}

void ShelfPlaces::replaceSlots(Value storage) const {
  for (auto [shelf, start] : llvm::reverse(starts)) {
    for (Operation *user : llvm::make_early_inc_range(shelf->getUsers())) {
      auto slot = cast<SlotOp>(user);
      IRRewriter rewriter(slot);
      Value offset = buildExtent(rewriter, slot.getLoc(),
                                 Extent::of({start}) + slot.getOffset());
      Value bytes = shelf.getBytes();
      rewriter.replaceOpWithNewOp<memref::ViewOp>(
          slot, slot.getType(), storage, offset,
          bytes ? ValueRange(bytes) : ValueRange());
    }
    shelf.erase();
  }
}
