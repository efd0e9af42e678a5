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
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class LoopEmitter : TileBuilder {
public:
  LoopEmitter(const TileBuilder &tiles, KernelBindings bindings)
      : TileBuilder(tiles), bindings(std::move(bindings)) {}

  void emit();

private:
  void emitPaddingRows();
  Value buildShareBoundary(int64_t next, int64_t tilesBefore, int64_t count);
  void emitAxis(unsigned position, const Tile &tile);
  void emitTile(const Tile &tile);

  KernelBindings bindings;
  Value task;
};
} // namespace

/// Builds where the share of this task, or of the `next`, begins in a run of
/// `count` tiles.
Value LoopEmitter::buildShareBoundary(int64_t next, int64_t tilesBefore,
                                      int64_t count) {
  int64_t total = tiling.axes[tiling.sharedAxis].countTiles();
  LaneBuilder scalars = withLanes(1);
  Value scaled = scalars.build((Index::of(task, tiling.tasks) + next) * total);
  Value tile =
      scalars.create<arith::DivUIOp>(scaled, buildConstant(tiling.tasks));
  if (tilesBefore != 0) {
    Value first = buildConstant(tilesBefore);
    tile = scalars.create<arith::SubIOp>(
        scalars.create<arith::MaxUIOp>(tile, first), first);
  }
  if (tilesBefore + count != total)
    tile = scalars.create<arith::MinUIOp>(tile, buildConstant(count));
  return tile;
}

void LoopEmitter::emitAxis(unsigned position, const Tile &tile) {
  if (position == tiling.axes.size())
    return emitTile(tile);
  const Axis &axis = tiling.axes[position];
  int64_t tilesBefore = 0;
  for (const TileRun &run : axis.runs) {
    auto body = [&](const Index &number, ValueRange) {
      Tile inner = enter(tile, axis, run, number);
      if (axis.role == Axis::Role::Rows)
        inner.rowNumber = number + tilesBefore;
      emitAxis(position + 1, inner);
      return Values();
    };
    if (task && position == tiling.sharedAxis) {
      Value begin = buildShareBoundary(0, tilesBefore, run.count);
      Value end = buildShareBoundary(1, tilesBefore, run.count);
      buildLoop(run.count, begin, end, {}, body);
    } else {
      buildLoop(run.count, {}, body);
    }
    tilesBefore += run.count;
  }
}

void LoopEmitter::emitTile(const Tile &tile) {
  Values sums =
      space.reduction ? emitReduction(*this, bindings, tile) : Values();
  size_t count = sums.size() / tile.parts.size();
  for (auto [position, part] : llvm::enumerate(tile.parts)) {
    LaneBuilder lanes = withLanes(part.lanes);
    ElementEmitter elements(lanes, bindings, part.point);
    if (space.reduction)
      elements.define(space.reduction, space.reductionAccess,
                      ArrayRef(sums).slice(position * count, count));
    elements.storeResults(space.resultAccess);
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
    auto rowType =
        MemRefType::get(type.getShape().take_back(getPaddingRowRank(pad)),
                        type.getElementType());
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
  if (tiling.tasks > 1) {
    OpFoldResult count = builder.getIndexAttr(tiling.tasks);
    auto tasks = scf::ForallOp::create(builder, loc, count, ValueRange(),
                                       /*mapping=*/std::nullopt);
    task = tasks.getInductionVar(0);
    builder.setInsertionPoint(tasks.getTerminator());
  }
  emitPaddingRows();
  emitAxis(0, Tile{{{Point(space.extents.size())}}, 0});
}

void exg::emitLoops(OpBuilder &builder, Location loc, const KernelSpace &space,
                    const Tiling &tiling, const KernelBindings &bindings) {
  LoopEmitter(TileBuilder(builder, loc, space, tiling), bindings).emit();
}
