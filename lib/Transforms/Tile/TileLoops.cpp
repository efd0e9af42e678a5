//===- TileLoops.cpp - The loops over the tiles of a chain ----------------===//
//
// A tile is a clone of each member, in which every tensor that follows a cut
// has shrunk. It reads slices of the chain's inputs, and inserts its results
// into tensors that the loop carries. Bufferize later makes views of all these.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Tile/TileLoops.h"

#include "Analysis/Capacities.h"
#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/Retyping.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// Shrinking a clone
//===----------------------------------------------------------------------===//

/// Gives dimension `dim` of `tensor` the size `extent`, in its op too.
static void setExtent(Value tensor, unsigned dim, int64_t extent) {
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<int64_t> shape(type.getShape());
  shape[dim] = extent;
  if (auto slice = tensor.getDefiningOp<tensor::ExtractSliceOp>()) {
    // Only sizes of one are dropped, and `dim` has another.
    auto isLong = [](int64_t size) { return size != 1; };
    int64_t before = llvm::count_if(type.getShape().take_front(dim), isLong);
    SmallVector<int64_t> sizes(slice.getStaticSizes());
    *std::next(llvm::make_filter_range(sizes, isLong).begin(), before) = extent;
    slice.setStaticSizes(sizes);
  }
  retype(tensor, type.clone(shape));
}

/// The same for an open dimension, whose type stays.
static void setOpenExtent(Value tensor, unsigned dim, Value extent) {
  unsigned position =
      cast<ShapedType>(tensor.getType()).getDynamicDimIndex(dim);
  if (!isa<OpResult>(tensor))
    return;
  llvm::TypeSwitch<Operation *>(tensor.getDefiningOp())
      .Case([&](tensor::EmptyOp op) {
        op.getDynamicSizesMutable()[position].set(extent);
      })
      .Case([&](tensor::ExpandShapeOp op) {
        op.getOutputShapeMutable()[position].set(extent);
      })
      .Case([&](tensor::ExtractSliceOp op) {
        op.getSizesMutable()[position].set(extent);
      })
      .Case([&](linalg::GenericOp op) {
        AffineExpr loop =
            op.getIndexingMapMatchingResult(cast<OpResult>(tensor))
                .getResult(dim);
        OpBuilder builder(op);
        for (OpOperand &operand : op->getOpOperands()) {
          std::optional<unsigned> own =
              op.getMatchingIndexingMap(&operand).getResultPosition(loop);
          if (!own || readsElements(operand))
            continue;
          TensorSpec spec = TensorSpec::of(operand.get());
          spec.shape[*own] = Extent::of({extent});
          operand.set(buildEmpty(builder, op.getLoc(), spec));
        }
      });
}

/// An operand that is never read follows no cut, but must still agree with the
/// loops.
static void fitUnreadOperands(linalg::GenericOp op) {
  auto isUnread = [&](OpOperand &operand) {
    return isa<TensorType>(operand.get().getType()) &&
           !op.payloadUsesValueFromOperand(&operand);
  };
  DenseMap<AffineExpr, int64_t> extents;
  for (auto [index, extent] : llvm::zip_equal(
           op.getIndexingMapMatchingResult(op->getResult(0)).getResults(),
           cast<ShapedType>(op.getType(0)).getShape()))
    if (isa<AffineDimExpr>(index) && ShapedType::isStatic(extent))
      extents[index] = extent;
  OpBuilder builder(op);
  for (OpOperand &operand :
       llvm::make_filter_range(op->getOpOperands(), isUnread)) {
    auto type = cast<RankedTensorType>(operand.get().getType());
    SmallVector<int64_t> shape;
    for (auto [index, extent] : llvm::zip_equal(
             op.getMatchingIndexingMap(&operand).getResults(), type.getShape()))
      shape.push_back(extents.lookup_or(index, extent));
    if (type.getShape() != ArrayRef(shape))
      operand.set(buildEmpty(
          builder, op.getLoc(),
          TensorSpec::fit(type.clone(shape), findShape(operand.get()))));
  }
}

/// Brings the rest of `kernel` into line with the tensors that have shrunk.
static void fitToResults(KernelOp kernel) {
  OpBuilder builder(kernel);
  for (auto [output, result] :
       llvm::zip_equal(kernel.getOutputsMutable(), kernel.getResults()))
    output.set(
        buildEmpty(builder, kernel.getLoc(),
                   TensorSpec::fit(result.getType(), findShape(output.get()))));
  kernel.setInPlace(
      llvm::filter_to_vector(kernel.getInPlace(), [&](int64_t input) {
        return llvm::is_contained(kernel.getResultTypes(),
                                  kernel.getOperand(input).getType());
      }));
  llvm::for_each(kernel.getBody()->getOps<linalg::GenericOp>(),
                 fitUnreadOperands);
}

/// Makes `loop` of `op` count from the value that `buildStart` gives.
static void shiftLoop(linalg::GenericOp op, unsigned loop,
                      function_ref<Value(OpBuilder &)> buildStart) {
  op.walk([&](linalg::IndexOp index) {
    if (index.getDim() != loop)
      return;
    OpBuilder builder(index->getNextNode());
    auto shifted = arith::AddIOp::create(builder, index.getLoc(), index,
                                         buildStart(builder));
    index.getResult().replaceAllUsesExcept(shifted, shifted);
  });
}

//===----------------------------------------------------------------------===//
// One tile
//===----------------------------------------------------------------------===//

namespace {
class TileBuilder {
public:
  /// The tile begins at the share `first`, and the next one `step` later.
  TileBuilder(OpBuilder &builder, const Chain &chain,
              const Stretches &stretches, const Stretch &stretch, Value first,
              Value step)
      : builder(builder), loc(chain.getRoot().getLoc()), chain(chain),
        stretches(stretches), stretch(stretch), first(first) {
    if (chain.open)
      openRows =
          buildExtent(builder, loc,
                      Extent::min(findExtent(step),
                                  chain.open->shares - Extent::of({first})));
  }

  /// Returns `carries` with this tile of the root's results. The first of them
  /// stands in for the input `overwritten`, unless that is null.
  SmallVector<Value> build(ValueRange carries, Value overwritten);

private:
  int64_t countRows(Value tensor, unsigned dim) const {
    return getExtent(tensor, dim) / chain.shares * stretch.sharesPerTile;
  }
  int64_t countKeys(Value tensor, unsigned dim) const {
    return getExtent(tensor, dim) / stretches.keys * stretch.visibleKeys;
  }
  const Cut *findKeyCut(Operation *member) const;
  Value buildStart(OpBuilder &at, Value share, Value tensor,
                   unsigned dim) const;
  UnitSlice selectTile(Value tensor, std::optional<unsigned> dim);
  Value provide(OpOperand &input);
  void shiftIndices(KernelOp member, KernelOp clone, const IRMapping &mapping);
  void shrinkOpenRows(Operation *member, Operation *clone,
                      const IRMapping &mapping);
  void cloneMember(Operation *member);

  OpBuilder &builder;
  Location loc;
  const Chain &chain;
  const Stretches &stretches;
  const Stretch &stretch;
  Value first;
  /// The shares of this tile, if the chain is open.
  Value openRows;
  /// The tiles of the members' results, and the carry of an input.
  IRMapping replacements;
  DenseMap<std::tuple<Value, Type, int>, Value> slices;
};
} // namespace

const Cut *TileBuilder::findKeyCut(Operation *member) const {
  auto found = stretches.keyCuts.find(member);
  return found == stretches.keyCuts.end() ? nullptr : &found->second;
}

/// Builds the index at which `share` begins in dimension `dim` of `tensor`.
Value TileBuilder::buildStart(OpBuilder &at, Value share, Value tensor,
                              unsigned dim) const {
  int64_t scale = getExtent(tensor, dim) / chain.shares;
  return scale == 1
             ? share
             : at.createOrFold<arith::MulIOp>(
                   loc, share, arith::ConstantIndexOp::create(at, loc, scale));
}

UnitSlice TileBuilder::selectTile(Value tensor, std::optional<unsigned> dim) {
  UnitSlice slice(builder, loc, TensorSpec::of(tensor));
  if (dim) {
    slice.offsets[*dim] =
        getAsOpFoldResult(buildStart(builder, first, tensor, *dim));
    slice.sizes[*dim] = openRows
                            ? OpFoldResult(openRows)
                            : builder.getIndexAttr(countRows(tensor, *dim));
  }
  return slice;
}

/// Returns the part of `input` that this tile of its owner reads.
Value TileBuilder::provide(OpOperand &input) {
  Value whole = input.get(), source = replacements.lookupOrDefault(whole);
  if (!isa<TensorType>(whole.getType()))
    return source;
  unsigned number = input.getOperandNumber();
  std::optional<unsigned> rowDim =
      chain.cuts.at(input.getOwner()).inputDims[number];
  if (chain.cuts.contains(whole.getDefiningOp()))
    rowDim = std::nullopt;
  UnitSlice slice = selectTile(source, rowDim);
  if (const Cut *byKeys = findKeyCut(input.getOwner()))
    if (std::optional<unsigned> keyDim = byKeys->inputDims[number])
      slice.sizes[*keyDim] = builder.getIndexAttr(countKeys(whole, *keyDim));

  RankedTensorType type = slice.getType(getElementTypeOrSelf(whole));
  if (type == source.getType() && !(openRows && rowDim))
    return source;
  Value &known =
      slices[{source, type, rowDim ? static_cast<int>(*rowDim) : -1}];
  if (!known)
    known = slice.extract(builder, loc, type, source);
  return known;
}

/// A body that asks for its indices must still get those in the whole tensor.
void TileBuilder::shiftIndices(KernelOp member, KernelOp clone,
                               const IRMapping &mapping) {
  Value share;
  for (auto [tensor, dim] : chain.cuts.at(member).dims) {
    auto op = tensor.getDefiningOp<linalg::GenericOp>();
    if (!op || tensor != op.getResult(0))
      continue;
    unsigned loop =
        op.getIndexingMapMatchingResult(op->getResult(0)).getDimPosition(dim);
    shiftLoop(mapping.lookup(tensor).getDefiningOp<linalg::GenericOp>(), loop,
              [&, dim = dim](OpBuilder &body) {
                if (!share) {
                  clone.getInputsMutable().append(first);
                  share = clone.getBody()->addArgument(first.getType(), loc);
                }
                return buildStart(body, share, op.getResult(0), dim);
              });
  }
}

void TileBuilder::shrinkOpenRows(Operation *member, Operation *clone,
                                 const IRMapping &mapping) {
  auto kernel = dyn_cast<KernelOp>(clone);
  Value rows = openRows;
  if (kernel) {
    kernel.getInputsMutable().append(openRows);
    rows = kernel.getBody()->addArgument(openRows.getType(), loc);
  }
  for (auto [tensor, dim] : chain.cuts.at(member).dims) {
    Value tile = mapping.lookup(tensor);
    if (!kernel || tile.getDefiningOp() != kernel) {
      setOpenExtent(tile, dim, rows);
      continue;
    }
    OpBuilder before(kernel);
    TensorSpec spec = TensorSpec::of(tile);
    spec.shape[dim] = Extent::of({openRows});
    kernel.getTiedOpOperand(cast<OpResult>(tile))
        ->set(buildEmpty(before, loc, spec));
  }
}

void TileBuilder::cloneMember(Operation *member) {
  const Cut &byRows = chain.cuts.at(member);
  auto inputs = llvm::map_to_vector(
      member->getOpOperands().take_front(byRows.inputDims.size()),
      [&](OpOperand &input) { return provide(input); });
  IRMapping mapping;
  Operation *clone = builder.clone(*member, mapping);
  for (auto [number, input] : llvm::enumerate(inputs))
    clone->setOperand(number, input);
  if (const Cut *byKeys = findKeyCut(member))
    for (auto [tensor, dim] : byKeys->dims)
      setExtent(mapping.lookup(tensor), dim, countKeys(tensor, dim));
  if (openRows)
    shrinkOpenRows(member, clone, mapping);
  else
    for (auto [tensor, dim] : byRows.dims)
      setExtent(mapping.lookup(tensor), dim, countRows(tensor, dim));
  if (auto kernel = dyn_cast<KernelOp>(clone)) {
    fitToResults(kernel);
    shiftIndices(cast<KernelOp>(member), kernel, mapping);
  }
  replacements.map(member->getResults(), clone->getResults());
}

SmallVector<Value> TileBuilder::build(ValueRange carries, Value overwritten) {
  if (overwritten)
    replacements.map(overwritten, carries.front());
  // Known from the start, the places of the results can hold scratch too.
  KernelOp root = chain.getRoot();
  auto places = llvm::map_to_vector(root.getResults(), [&](Value result) {
    return selectTile(result, chain.cuts.at(root).dims.lookup(result));
  });
  for (Operation *member : chain.members)
    cloneMember(member);
  SmallVector<Value> next;
  for (auto [result, place, carry] :
       llvm::zip_equal(root.getResults(), places, carries))
    next.push_back(
        place.insert(builder, loc, replacements.lookup(result), carry));
  return next;
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

/// Whether `op` takes the very slice into which `result` is put, as in a tile
/// of an outer loop.
static bool isPlaceOf(Operation *op, Value result) {
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  auto insertion = result.hasOneUse()
                       ? dyn_cast<tensor::InsertSliceOp>(*result.user_begin())
                       : nullptr;
  return slice && insertion && insertion.getDest() == slice.getSource() &&
         slice.isSameAs(insertion, [](OpFoldResult a, OpFoldResult b) {
           return findExtent(a) == findExtent(b);
         });
}

/// Returns an input that each tile of the first result may replace, as the
/// kernels might have done before. Otherwise both would be live throughout.
static Value findOverwritable(const Chain &chain) {
  KernelOp root = chain.getRoot();
  Value result = root.getResult(0);
  auto isSafe = [&](OpOperand &use) {
    return isa<KernelOp>(use.getOwner()) &&
           (use.getOwner() != root ||
            llvm::is_contained(root.getInPlace(), use.getOperandNumber()));
  };
  for (Operation *member : chain.members) {
    for (Value input : member->getOperands()) {
      Operation *producer = input.getDefiningOp();
      if (producer &&
          (isa<KernelOp>(producer) || isPlaceOf(producer, result)) &&
          producer->getBlock() == root->getBlock() &&
          !chain.cuts.contains(producer) &&
          input.getType() == result.getType() && haveSameShape(input, result) &&
          Cut::findWantedDim(producer, chain.cuts) ==
              chain.cuts.at(root).dims.lookup(result) &&
          llvm::all_of(input.getUses(), isSafe))
        return input;
    }
  }
  return nullptr;
}

/// Builds the shares of a tile: about as many as are wanted, and such that the
/// last tile is not much smaller than the others. Its arithmetic is no formula
/// that `findExtent` reads, which keeps the extents of the tiles short.
static Value buildOpenStep(ImplicitLocOpBuilder builder,
                           const Chain::Open &open) {
  auto build = [&](const Extent &extent) {
    return buildExtent(builder, builder.getLoc(), extent);
  };
  if (std::optional<int64_t> wanted = open.wantedPerTile.getConstant())
    return build(*wanted < Chain::kLanes
                     ? *wanted
                     : llvm::alignDown(*wanted, Chain::kLanes));
  // The plan needs a step that is known on entry.
  Extent shares = findCapacity(open.shares).value_or(open.shares);
  Extent tiles =
      (shares + open.wantedPerTile.floorDiv(2)).floorDiv(open.wantedPerTile);
  Value even = build(shares.ceilDiv(tiles));
  Value spare = build(Chain::kLanes - 1);
  Value rounded = arith::AndIOp::create(
      builder, arith::AddIOp::create(builder, even, spare),
      build(-Chain::kLanes));
  Value fillsVector =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::sgt, even, spare);
  Value step = arith::SelectOp::create(builder, fillsVector, rounded, even);
  return arith::MaxSIOp::create(builder, step, build(1));
}

void exg::replaceByLoops(const Chain &chain, const Stretches &stretches) {
  KernelOp root = chain.getRoot();
  Location loc = root.getLoc();
  OpBuilder builder(root);
  SmallVector<Value> results =
      llvm::map_to_vector(root.getResults(), [&](Value result) {
        return buildEmpty(builder, loc, TensorSpec::of(result));
      });
  Value overwritten = findOverwritable(chain);
  if (overwritten)
    results.front() = overwritten;

  auto index = [&](const Extent &value) {
    return buildExtent(builder, loc, value);
  };
  for (const Stretch &stretch : stretches.list) {
    Value step;
    auto buildTile = [&](Value first, ValueRange carries) {
      return TileBuilder(builder, chain, stretches, stretch, first, step)
          .build(carries, overwritten);
    };
    Value begin = index(stretch.begin);
    if (stretch.end - stretch.begin == stretch.sharesPerTile) {
      results = buildTile(begin, results);
      continue;
    }
    Value end = index(chain.open ? chain.open->shares : stretch.end);
    step = chain.open ? buildOpenStep({loc, builder}, *chain.open)
                      : index(stretch.sharesPerTile);
    results =
        buildCountedLoop(builder, loc, begin, end, step, results, buildTile);
  }
  root->replaceAllUsesWith(results);
  for (Operation *member : llvm::reverse(chain.members))
    member->erase();
}
