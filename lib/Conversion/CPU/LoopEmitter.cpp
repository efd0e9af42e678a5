//===- LoopEmitter.cpp - Emitting the loops of a kernel -------------------===//
//
// Every kernel has one shape: parallel loops around a tile of rows by lanes.
// The tile starts its accumulators, runs the reduction loops with them in
// registers, applies the ops that follow, and stores. A matrix product, a
// pooling and an elementwise op differ only in their `Tiling`.
//
//===----------------------------------------------------------------------===//

#include "Conversion/CPU/LoopEmitter.h"

#include "Analysis/Indexing.h"
#include "Conversion/Elements/KernelWork.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::exg;

using Values = SmallVector<Value>;

namespace {
/// The iterations that one trip of the parallel loops computes.
struct Tile {
  SmallVector<Point> rows;
  int64_t lanes = 1;
};

class LoopEmitter {
public:
  LoopEmitter(OpBuilder &builder, Location loc, const KernelSpace &space,
              const Tiling &tiling, const KernelBindings &bindings)
      : builder(builder), loc(loc), space(space), tiling(tiling),
        bindings(bindings) {}

  void emit();

private:
  using LoopBody = function_ref<Values(const Index &start, ValueRange carried)>;

  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(builder, loc, value);
  }
  Values emitRun(const TileRun &run, ValueRange carried, LoopBody body,
                 bool isShared = false);
  Tile enter(Tile tile, const Axis &axis, const Index &start, int64_t width);
  void emitPaddingRows();
  void emitAxis(unsigned position, const Tile &tile);
  void emitTile(const Tile &tile);
  Values emitReduction(const Tile &tile);
  Values emitReductionLoop(unsigned dim, const Tile &tile,
                           const TileRun *laneRun, ValueRange accumulators);

  OpBuilder &builder;
  Location loc;
  const KernelSpace &space;
  const Tiling &tiling;
  KernelBindings bindings;
  Value task;
};
} // namespace

/// Emits the loop over the tiles of `run`, or over this task's share of them.
Values LoopEmitter::emitRun(const TileRun &run, ValueRange carried,
                            LoopBody body, bool isShared) {
  if (run.count == 1)
    return body(run.start, carried);
  auto getBoundary = [&](int64_t next) -> Value {
    if (!isShared)
      return constant(next * run.count);
    Index scaled = (Index::of(task, tiling.tasks) + next) * run.count;
    Value value = LaneBuilder(builder, loc, 1).buildUniformPart(scaled);
    return arith::DivUIOp::create(builder, loc, value, constant(tiling.tasks));
  };
  Value begin = getBoundary(0), end = getBoundary(1);
  auto loop = scf::ForOp::create(
      builder, loc, begin, end, constant(1), carried,
      [&](OpBuilder &, Location, Value counter, ValueRange values) {
        Index start = Index::of(counter, run.count) * run.width + run.start;
        scf::YieldOp::create(builder, loc, body(start, values));
      });
  return loop.getResults();
}

/// Narrows `tile` to the `width` iterations of `axis` from `start` on.
Tile LoopEmitter::enter(Tile tile, const Axis &axis, const Index &start,
                        int64_t width) {
  if (axis.role == Axis::Role::Rows)
    tile.rows.resize(width, Point(tile.rows.front()));
  bool hasLanes = axis.role == Axis::Role::Lanes && width > 1;
  if (hasLanes)
    tile.lanes = width;

  LaneBuilder indices(builder, loc, tile.lanes);
  for (auto [row, point] : llvm::enumerate(tile.rows)) {
    Index flat = start + (hasLanes ? Index::lane() : 0) +
                 (axis.role == Axis::Role::Rows ? row : 0);
    indices.delinearize(flat, axis.dims, space.extents, point);
  }
  return tile;
}

void LoopEmitter::emitAxis(unsigned position, const Tile &tile) {
  if (position == tiling.axes.size())
    return emitTile(tile);
  const Axis &axis = tiling.axes[position];
  bool isShared = task && position == tiling.sharedAxis;
  OpBuilder::InsertionGuard guard(builder);
  for (auto [number, run] : llvm::enumerate(axis.runs)) {
    // The remainders are the last task's.
    if (isShared && number == 1) {
      Value isLast =
          arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, task,
                                constant(tiling.tasks - 1));
      builder.setInsertionPoint(
          scf::IfOp::create(builder, loc, isLast).thenYield());
    }
    int64_t width = run.width;
    auto body = [&](const Index &start, ValueRange) {
      emitAxis(position + 1, enter(tile, axis, start, width));
      return Values();
    };
    emitRun(run, {}, body, isShared && number == 0);
  }
}

/// Emits the reduction loops from `dim` inward. `accumulators` holds the
/// results of the reduction for one row after the other.
Values LoopEmitter::emitReductionLoop(unsigned dim, const Tile &tile,
                                      const TileRun *laneRun,
                                      ValueRange accumulators) {
  if (dim < space.extents.size()) {
    bool hasLanes = laneRun && tiling.reductionLanes->dims.front() == dim;
    Axis axis{hasLanes ? Axis::Role::Lanes : Axis::Role::Single, {dim}, {}};
    TileRun run = hasLanes ? *laneRun : TileRun{0, 1, space.extents[dim]};
    return emitRun(run, accumulators, [&](const Index &start, ValueRange sums) {
      return emitReductionLoop(dim + 1, enter(tile, axis, start, run.width),
                               laneRun, sums);
    });
  }

  LaneBuilder lanes(builder, loc, tile.lanes);
  size_t count = accumulators.size() / tile.rows.size();
  Values next;
  for (const Point &point : tile.rows)
    for (Value sum : ElementEmitter(lanes, bindings, point)
                         .emitBody(space.reduction, space.reductionAccess,
                                   accumulators.slice(next.size(), count)))
      next.push_back(tile.lanes > 1 ? lanes.broadcast(sum) : sum);
  return next;
}

Values LoopEmitter::emitReduction(const Tile &tile) {
  linalg::GenericOp op = space.reduction;
  LaneBuilder lanes(builder, loc, tile.lanes);
  Values sums;
  for (const Point &point : tile.rows) {
    ElementEmitter elements(lanes, bindings, point);
    for (Value init : op.getDpsInits()) {
      Value first = elements.emit(init, space.reductionAccess);
      sums.push_back(tile.lanes > 1 ? lanes.broadcast(first) : first);
    }
  }
  unsigned firstDim = space.numParallelDims;
  if (!tiling.reductionLanes)
    return emitReductionLoop(firstDim, tile, nullptr, sums);

  // Each run has partial sums of its own width, which then join the scalars.
  Operation *combiner = findAssociativeCombiner(op);
  for (const TileRun &run : tiling.reductionLanes->runs) {
    if (run.width == 1) {
      sums = emitReductionLoop(firstDim, tile, &run, sums);
      continue;
    }
    Value neutral = LaneBuilder(builder, loc, run.width)
                        .broadcast(arith::ConstantOp::create(
                            builder, loc, *arith::getNeutralElement(combiner)));
    Values partials =
        emitReductionLoop(firstDim, tile, &run, Values(sums.size(), neutral));
    for (auto [sum, partial] : llvm::zip_equal(sums, partials))
      sum = vector::ReductionOp::create(
          builder, loc, *linalg::getCombinerOpKind(combiner), partial, sum,
          arith::FastMathFlags::reassoc);
  }
  return sums;
}

void LoopEmitter::emitTile(const Tile &tile) {
  Values sums = space.reduction ? emitReduction(tile) : Values();
  size_t count = sums.size() / tile.rows.size();
  LaneBuilder lanes(builder, loc, tile.lanes);
  for (auto [row, point] : llvm::enumerate(tile.rows)) {
    ElementEmitter elements(lanes, bindings, point);
    if (space.reduction)
      elements.define(space.reduction, space.reductionAccess,
                      ArrayRef(sums).slice(row * count, count));
    elements.storeResults(space.resultAccess);
  }
}

void LoopEmitter::emitPaddingRows() {
  for (const TensorAccess &access : space.accesses) {
    auto pad = access.tensor.getDefiningOp<tensor::PadOp>();
    if (!pad || access.map.getNumDims() == space.numParallelDims ||
        !bindings.inputs.contains(pad.getSource()) ||
        bindings.paddingRows.contains(pad) || getPaddingRowRank(pad) == 0)
      continue;
    RankedTensorType type = pad.getSourceType();
    Value row = memref::AllocaOp::create(
        builder, loc,
        MemRefType::get(type.getShape().take_back(getPaddingRowRank(pad)),
                        type.getElementType()));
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
  if (tiling.tasks > 1) {
    OpFoldResult count = builder.getIndexAttr(tiling.tasks);
    auto tasks = scf::ForallOp::create(builder, loc, count, ValueRange(),
                                       /*mapping=*/std::nullopt);
    task = tasks.getInductionVar(0);
    builder.setInsertionPoint(tasks.getTerminator());
  }
  emitPaddingRows();
  emitAxis(0, Tile{{Point(space.extents.size())}});
}

void exg::emitLoops(OpBuilder &builder, Location loc, const KernelSpace &space,
                    const Tiling &tiling, const KernelBindings &bindings) {
  LoopEmitter(builder, loc, space, tiling, bindings).emit();
}
