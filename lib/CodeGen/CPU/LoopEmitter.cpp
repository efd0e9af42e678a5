//===- LoopEmitter.cpp - Emitting the loops of a kernel -------------------===//
//
// Every kernel has one shape: parallel loops around a tile of rows by lanes.
// The tile starts its accumulators, runs the reduction loops with them in
// registers, applies the ops that follow, and stores. A matrix product, a
// pooling and an elementwise op differ only in their `Tiling`.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/LoopEmitter.h"

#include "Analysis/Indexing.h"
#include "CodeGen/CPU/ReductionEmitter.h"
#include "IR/Limits.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class LoopEmitter : TileBuilder {
public:
  LoopEmitter(const TileBuilder &tiles, KernelBindings bindings,
              OpFoldResult tasks, std::optional<RowRange> rows)
      : TileBuilder(tiles), bindings(std::move(bindings)), tasks(tasks),
        rows(rows) {}

  void emit();

private:
  void emitPaddingRows();
  Value buildShareBoundary(int64_t next, ArrayRef<PlacedRun> runs,
                           size_t position);
  Value buildRowBoundary(int64_t next, const TileRun &run);
  void emitAxis(unsigned position, const Tile &tile);
  void emitTile(const Tile &tile);
  Values loadTransposed(const Tile &tile, const TensorAccess &access);
  Value loadShifted(const Tile::Part &part, const TensorAccess &access,
                    int64_t shift);

  KernelBindings bindings;
  OpFoldResult tasks;
  std::optional<RowRange> rows;
  Value task;
};
} // namespace

static Index countTiles(ArrayRef<PlacedRun> runs) {
  Index count;
  for (const PlacedRun &run : runs)
    count = count + run.count;
  return count;
}

/// Builds where the share of this task, or of the `next`, begins in one of
/// `runs`.
Value LoopEmitter::buildShareBoundary(int64_t next, ArrayRef<PlacedRun> runs,
                                      size_t position) {
  LaneBuilder scalars = withLanes(1);
  Value scaled =
      scalars.build(scalars.multiply(Index::of(task) + next, countTiles(runs)));
  Value tile = scalars.create<arith::DivUIOp>(
      scaled, getValueOrCreateConstantIndexOp(builder, loc, tasks));
  if (position != 0) {
    Value first = scalars.build(countTiles(runs.take_front(position)));
    tile = scalars.create<arith::SubIOp>(
        scalars.create<arith::MaxUIOp>(tile, first), first);
  }
  if (position + 1 != runs.size())
    tile = scalars.create<arith::MinUIOp>(tile,
                                          scalars.build(runs[position].count));
  return tile;
}

/// Builds the first tile of `run` that starts in this task's share of `rows`,
/// or after it if `next` is 1.
Value LoopEmitter::buildRowBoundary(int64_t next, const TileRun &run) {
  LaneBuilder scalars = withLanes(1);
  Index share = (task ? Index::of(task) : 0) + next;
  int64_t count = *tiling.tasks.getConstant();
  Value row = scalars.create<arith::AddIOp>(
      rows->first,
      scalars.build(scalars.divide(share * rows->count, count).first +
                    -run.start));
  row = scalars.create<arith::MaxSIOp>(row, scalars.build(0));
  Index tile =
      scalars.divide(Index::of(row) + (run.width - 1), run.width).first;
  return scalars.create<arith::MinUIOp>(scalars.build(tile),
                                        scalars.build(run.count));
}

void LoopEmitter::emitAxis(unsigned position, const Tile &tile) {
  if (position == tiling.axes.size())
    return emitTile(tile);
  const Axis &axis = tiling.axes[position];
  SmallVector<PlacedRun, 0> runs = place(axis);
  for (size_t current : llvm::seq(runs.size())) {
    const PlacedRun &run = runs[current];
    auto body = [&](const Index &number, ValueRange) {
      Tile inner = enter(tile, axis, run, number);
      if (axis.role == Axis::Role::Rows)
        inner.rowNumber =
            number + countTiles(ArrayRef(runs).take_front(current));
      emitAxis(position + 1, inner);
      return Values();
    };
    if (rows && position == tiling.sharedAxis) {
      Value begin = buildRowBoundary(0, axis.runs[current]);
      Value end = buildRowBoundary(1, axis.runs[current]);
      buildLoop(run, begin, end, {}, body);
    } else if (task && position == tiling.sharedAxis) {
      Value begin = buildShareBoundary(0, runs, current);
      Value end = buildShareBoundary(1, runs, current);
      buildLoop(run, begin, end, {}, body);
    } else {
      buildLoop(run, {}, body);
    }
  }
}

/// Returns a vector for each row of the square `tile`.
TileBuilder::Values LoopEmitter::loadTransposed(const Tile &tile,
                                                const TensorAccess &access) {
  const Tile::Part &first = tile.parts.front();
  LaneBuilder lanes = withLanes(first.lanes);
  unsigned rowDim = tiling.axes[tiling.axes.size() - 2].dims.front();
  Values vectors;
  for (int64_t lane : llvm::seq(first.lanes)) {
    Point point = llvm::map_to_vector(
        first.point, [&](const Index &index) { return index.atLane(lane); });
    point[rowDim] = point[rowDim] + Index::lane();
    vectors.push_back(
        ElementEmitter(lanes, bindings, point).emit(access.tensor, access.map));
  }
  // To interleave the two halves moves one bit of the row's number into the
  // lane's.
  int64_t half = first.lanes / 2;
  for (int64_t bit = 1; bit < first.lanes; bit *= 2) {
    Values mixed;
    for (int64_t row : llvm::seq(first.lanes)) {
      auto mask =
          llvm::map_to_vector(llvm::seq(first.lanes), [&](int64_t lane) {
            return lane % 2 * first.lanes + row % 2 * half + lane / 2;
          });
      mixed.push_back(lanes.create<vector::ShuffleOp>(
          vectors[row / 2], vectors[row / 2 + half], mask));
    }
    vectors = std::move(mixed);
  }
  return vectors;
}

/// Loads the vector that lies `shift` lanes before that of `access`, and the
/// few elements that it lacks.
Value LoopEmitter::loadShifted(const Tile::Part &part,
                               const TensorAccess &access, int64_t shift) {
  unsigned laneDim = tiling.axes.back().dims.front();
  LaneBuilder lanes = withLanes(part), scalars = withLanes(1);
  Point point = part.point;
  point[laneDim] = point[laneDim] + -shift;
  Value vector = lanes.broadcast(
      ElementEmitter(lanes, bindings, point).emit(access.tensor, access.map));
  int64_t step = shift < 0 ? -1 : 1;
  auto mask = llvm::map_to_vector(
      llvm::seq(step, part.lanes + step),
      [&](int64_t lane) { return lane < 0 ? 2 * part.lanes - 1 : lane; });
  Index end = point[laneDim].atLane(shift < 0 ? 0 : part.lanes - 1);
  for (int64_t moved = step; moved != shift + step; moved += step) {
    point[laneDim] = end + moved;
    Value element = ElementEmitter(scalars, bindings, point)
                        .emit(access.tensor, access.map);
    vector =
        lanes.create<vector::ShuffleOp>(vector, lanes.broadcast(element), mask);
  }
  return vector;
}

/// Puts the ops of several `chains`, which follow each other, in turn.
static void interleave(ArrayRef<SmallVector<Operation *, 0>> chains) {
  Operation *last = chains.back().back();
  for (size_t step : llvm::seq(chains.back().size() - 1))
    for (ArrayRef<Operation *> chain : chains)
      if (step < chain.size())
        chain[step]->moveBefore(last);
  for (ArrayRef<Operation *> chain : chains.drop_back())
    for (Operation *op :
         chain.drop_front(std::min(chain.size(), chains.back().size() - 1)))
      op->moveBefore(last);
}

void LoopEmitter::emitTile(const Tile &tile) {
  Values sums =
      space.reduction ? emitReduction(*this, bindings, tile) : Values();
  size_t count = sums.size() / tile.parts.size();
  SmallVector<Values> transposed;
  if (tile.numRows > 1 && llvm::isPowerOf2_64(tile.numRows) &&
      tile.parts.front().lanes == tile.numRows &&
      static_cast<int64_t>(tile.parts.size()) == tile.numRows)
    for (const TensorAccess &access : tiling.transposedInputs)
      transposed.push_back(loadTransposed(tile, access));
  SmallVector<SmallVector<Operation *, 0>> chains;
  for (auto [position, part] : llvm::enumerate(tile.parts)) {
    Block::iterator end = builder.getInsertionPoint();
    Block::iterator before = std::prev(end);
    LaneBuilder lanes = withLanes(part);
    ElementEmitter elements(lanes, bindings, part.point);
    if (space.reduction)
      elements.define(space.reduction, space.reductionAccess,
                      ArrayRef(sums).slice(position * count, count));
    for (auto [access, vectors] :
         llvm::zip(tiling.transposedInputs, transposed))
      elements.define(access.tensor, access.map, vectors[position]);
    if (part.lanes >= tiling.registerLanes)
      for (auto [access, shift] : tiling.shiftedPads)
        elements.define(access.tensor, access.map,
                        loadShifted(part, access, shift));
    elements.storeResults(space.resultAccess);
    if (tiling.interleavedParts > 1)
      chains.push_back(llvm::to_vector<0>(
          llvm::make_pointer_range(llvm::make_range(std::next(before), end))));
  }
  for (ArrayRef rest = chains; !rest.empty();) {
    interleave(rest.take_front(tiling.interleavedParts));
    rest = rest.drop_front(std::min(rest.size(), tiling.interleavedParts));
  }
}

/// These rows are all that a kernel keeps on the stack. A pad that gets none is
/// tested at each read.
void LoopEmitter::emitPaddingRows() {
  int64_t bytesLeft = kMaxKernelStackBytes;
  for (const TensorAccess &access : space.accesses) {
    auto pad = access.tensor.getDefiningOp<tensor::PadOp>();
    if (!pad || access.map.getNumDims() == space.numParallelDims ||
        !bindings.inputs.contains(pad.getSource()) ||
        bindings.paddingRows.contains(pad) || getPaddingRowRank(pad) == 0)
      continue;
    RankedTensorType type = pad.getSourceType();
    auto shape =
        llvm::to_vector(type.getShape().take_back(getPaddingRowRank(pad)));
    // As many short rows as a tile spans.
    constexpr int64_t kMostRows = 16, kMostBytes = 512;
    int64_t rows =
        tiling.unrolls ? kMostBytes / getByteSize(type.clone(shape)) : 1;
    shape.insert(shape.begin(), std::clamp<int64_t>(rows, 1, kMostRows));
    auto rowType = MemRefType::get(shape, type.getElementType());
    if (getByteSize(rowType) > bytesLeft)
      continue;
    bytesLeft -= getByteSize(rowType);
    Value row = memref::AllocaOp::create(builder, loc, rowType);
    Value padding =
        builder.clone(*pad.getConstantPaddingValue().getDefiningOp())
            ->getResult(0);
    IRRewriter rewriter(builder);
    auto fill = linalg::FillOp::create(rewriter, loc, padding, row);
    rewriter.setInsertionPoint(fill);
    (void)linalg::linalgOpToLoops(rewriter, fill);
    fill.erase();
    bindings.paddingRows.try_emplace(pad, builder, row);
  }
}

void LoopEmitter::emit() {
  OpBuilder::InsertionGuard guard(builder);
  if (tiling.tasks != 1) {
    auto loop = scf::ForallOp::create(builder, loc, tasks, ValueRange(),
                                      /*mapping=*/std::nullopt);
    task = loop.getInductionVar(0);
    builder.setInsertionPoint(loop.getTerminator());
  }
  emitPaddingRows();
  emitAxis(0, Tile{{{Point(space.extents.size())}}, 0});
}

void exg::emitLoops(OpBuilder &builder, Location loc, const KernelSpace &space,
                    const Tiling &tiling, const KernelBindings &bindings,
                    OpFoldResult tasks, std::optional<RowRange> rows) {
  LoopEmitter(TileBuilder(builder, loc, space, tiling), bindings, tasks, rows)
      .emit();
}
