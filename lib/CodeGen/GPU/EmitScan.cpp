//===- EmitScan.cpp - Scanning runs in a warp -----------------------------===//
//
// A *team* of threads of one warp takes a run, for some neighbouring columns,
// in passes. Within a pass it doubles the length of what is scanned in each
// step: the upper half takes in the last value of the lower (Sklansky). Then
// all take in the last value of the pass before. No step needs shared memory or
// a barrier.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Shapes.h"
#include "CodeGen/GPU/Emitters.h"

using namespace mlir;
using namespace mlir::exg;

using namespace mlir::exg::nvidia;

using Values = BlockBuilder::Values;

namespace {
struct Teams {
  explicit Teams(const Collective<ScanRunsOp> &scan);

  int64_t getSize() const { return across * along; }
  Extent count() const { return multiplyAll(shape); }

  Extent length;
  /// The threads of a team: across the columns, and along the run.
  int64_t across, along;
  /// The teams in each dimension of the input.
  Extents shape;
};

/// Emits the work of one team. An *item* is an element, and its key if any.
class ScanEmitter {
public:
  ScanEmitter(BlockBuilder &block, const Collective<ScanRunsOp> &scan,
              const Teams &teams, const KernelBindings &bindings)
      : block(block), scan(scan), teams(teams), bindings(bindings),
        lane(block.build(block.divide(block.thread, kWarpSize).second)) {}

  void emit(const Index &team);

private:
  Value hasBits(int64_t bits);
  /// Returns the item of the lane that has `set` in place of the bits `mask`.
  Values readLane(ValueRange item, int64_t mask, int64_t set);
  Value combine(Value applies, ValueRange earlier, ValueRange later);
  Values scanPass(Values item, ValueRange carry, Value hasCarry);

  BlockBuilder &block;
  const Collective<ScanRunsOp> &scan;
  const Teams &teams;
  const KernelBindings &bindings;
  Value lane;
};
} // namespace

static int64_t countThreads(const Extent &extent, int64_t most) {
  return llvm::bit_ceil<uint64_t>(
      std::min(findGreatest(extent).value_or(most), most));
}

Teams::Teams(const Collective<ScanRunsOp> &scan)
    : length(Extent::max(seeFromOutside(findExtent(scan.op.getLength())), 1)) {
  const Extents &input = scan.space.exactExtents;
  across = countThreads(input[2], kWarpSize);
  along = countThreads(Extent::min(input[1], length), kWarpSize / across);
  shape = {input[0], input[1].ceilDiv(length), input[2].ceilDiv(across)};
}

Value ScanEmitter::hasBits(int64_t bits) {
  return block.create<arith::CmpIOp>(
      arith::CmpIPredicate::ne,
      block.create<arith::AndIOp>(lane, block.build(bits)), block.build(0));
}

Values ScanEmitter::readLane(ValueRange item, int64_t mask, int64_t set) {
  if (mask == 0)
    return item;
  Value source = block.create<arith::OrIOp>(
      block.create<arith::AndIOp>(lane, block.build(~mask)), block.build(set));
  return llvm::map_to_vector(
      item, [&](Value value) { return block.readLane(value, source); });
}

Value ScanEmitter::combine(Value applies, ValueRange earlier,
                           ValueRange later) {
  Block &combiner = *scan.op.getBody();
  IRMapping values = bindings.scalars;
  values.map(combiner.getArguments(), ValueRange{earlier[0], later[0]});
  for (Operation &step : combiner.without_terminator())
    block.builder.clone(step, values);
  if (scan.op.getKeys())
    applies = block.buildBoth(
        applies, block.create<arith::CmpIOp>(arith::CmpIPredicate::eq,
                                             earlier[1], later[1]));
  return block.create<arith::SelectOp>(
      applies, values.lookup(combiner.back().getOperand(0)), later[0]);
}

Values ScanEmitter::scanPass(Values item, ValueRange carry, Value hasCarry) {
  int64_t across = teams.across;
  for (int64_t half = across; half < teams.getSize(); half *= 2)
    item[0] = combine(hasBits(half),
                      readLane(item, 2 * half - across, half - across), item);
  item[0] = combine(hasCarry, carry, item);
  return item;
}

/// Threads without an element repeat another, to take part in shuffles. Theirs
/// come last, so they reach no result.
void ScanEmitter::emit(const Index &team) {
  const Extents &extents = scan.space.exactExtents;
  SmallVector<Value> tensors = {scan.op.getInput()};
  if (scan.op.getKeys())
    tensors.push_back(scan.op.getKeys());
  Values zeros = llvm::map_to_vector(tensors, [&](Value tensor) -> Value {
    return block.create<arith::ConstantOp>(
        block.builder.getZeroAttr(getElementTypeOrSelf(tensor)));
  });

  BlockBuilder::Clamped own = block.clamp(team, teams.count());
  Point at(3);
  block.delinearize(own.index, {0, 1, 2}, teams.shape, at);
  Index inPass, inRow;
  std::tie(inPass, inRow) = block.divide(
      block.divide(block.thread, teams.getSize()).second, teams.across);
  BlockBuilder::Clamped column =
      block.clamp(at[2] * teams.across + inRow, extents[2]);
  Index start = block.multiply(at[1], block.evaluate(teams.length));

  auto emitPass = [&](const Index &pass, ValueRange carry) {
    Index inRun = pass * teams.along + inPass;
    BlockBuilder::Clamped position = block.clamp(start + inRun, extents[1]);
    Point point = {at[0], position.index, column.index};
    Values item = llvm::map_to_vector(tensors, [&](Value tensor) {
      return scan.read(block, bindings, tensor, point);
    });
    item = scanPass(item, carry,
                    block.create<arith::CmpIOp>(arith::CmpIPredicate::ne,
                                                block.build(pass),
                                                block.build(0)));
    Value isReal = block.buildIsBelow(inRun, teams.length);
    for (Value test : {own.isInside, column.isInside, position.isInside})
      isReal = block.buildBoth(isReal, test);
    block.buildIf(
        isReal, [&] { bindings.outputs.front().store(block, point, item[0]); });
    int64_t last = teams.getSize() - teams.across;
    return readLane(item, last, last);
  };
  block.buildLoop(0, Extent::min(extents[1], teams.length).ceilDiv(teams.along),
                  1, zeros, emitPass);
}

Grid exg::chooseGrid(const Collective<ScanRunsOp> &scan) {
  Teams teams(scan);
  return Grid::cover(teams.count().ceilDiv(kBlockThreads / teams.getSize()));
}

void exg::emitCollective(BlockBuilder &block,
                         const Collective<ScanRunsOp> &scan,
                         const KernelBindings &bindings) {
  Teams teams(scan);
  int64_t perBlock = block.grid.threads / teams.getSize();
  Index inBlock = block.divide(block.thread, teams.getSize()).first;
  block.forEachTile(teams.count().ceilDiv(perBlock), [&](const Index &tile) {
    ScanEmitter(block, scan, teams, bindings).emit(tile * perBlock + inBlock);
  });
}
