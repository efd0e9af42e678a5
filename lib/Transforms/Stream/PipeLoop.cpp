//===- PipeLoop.cpp - The loop of a pipe ----------------------------------===//
//
// The loop carries the rings. A stage is its kernel as it was, with a band:
//
//   for trip carry(%a, %b) {
//     %a = if (a band of a is due) {
//       %band = kernel(%x, row) band
//       insert %band into %a[row mod 3]
//     }
//     %b = if (a band of b is due) { ... kernel(%a, row) band ... }
//   }
//
//===----------------------------------------------------------------------===//

#include "Transforms/Stream/PipeLoop.h"

#include "IR/Inference.h"
#include "Transforms/Retyping.h"
#include "Transforms/Stream/Accumulation.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::exg;

static RankedTensorType withRows(Value tensor, unsigned dim, int64_t rows) {
  Shape shape(shapeOf(tensor));
  shape[dim] = rows;
  return tensorTypeOf(tensor).clone(shape);
}

/// Takes the views of `read` of its ring.
static Value viewRing(OpBuilder &builder, const RowRead &read, Value ring) {
  int64_t rows = shapeOf(ring)[read.rows.dim];
  for (auto [view, dim] : read.views) {
    Operation *clone = builder.clone(*view);
    clone->setOperand(0, ring);
    ring = clone->getResult(0);
    rows = std::min(rows, shapeOf(ring)[dim]);
    retype(ring, withRows(ring, dim, rows));
    if (auto slice = dyn_cast<tensor::ExtractSliceOp>(clone))
      slice.setStaticSizes(shapeOf(ring));
  }
  return ring;
}

/// Makes `kernel` take the views of `read` itself.
static void moveViewsInside(KernelOp kernel, const RowRead &read) {
  auto builder = OpBuilder::atBlockBegin(kernel.getBody());
  BlockArgument input = kernel.getBody()->getArgument(read.input);
  auto uses = llvm::to_vector(llvm::make_pointer_range(input.getUses()));
  input.setType(read.source.getType());
  Value tensor = input;
  for (Operation *view : llvm::make_first_range(read.views)) {
    Operation *clone = builder.clone(*view);
    clone->setOperand(0, tensor);
    tensor = clone->getResult(0);
  }
  for (OpOperand *use : uses)
    use->set(tensor);
}

namespace {
class PipeBuilder : public ImplicitLocOpBuilder {
public:
  PipeBuilder(Operation *root, int64_t bandRows)
      : ImplicitLocOpBuilder(root->getLoc(), root), bandRows(bandRows) {}

  Value buildIndex(int64_t number) {
    return arith::ConstantIndexOp::create(*this, number);
  }
  /// Builds what `stage` does in a trip, and updates its ring.
  void buildStage(const Stage &stage, const Timetable::Entry &entry,
                  Value trip);

  /// By the result that each stands for.
  DenseMap<Value, Value> rings;

private:
  /// Returns the ring of `stage` with so many `rows` from `first` on.
  Value buildBand(const Stage &stage, Value first, int64_t rows);
  void buildBandIf(Value condition, const Stage &stage, Value first,
                   int64_t rows);

  int64_t bandRows;
};
} // namespace

Value PipeBuilder::buildBand(const Stage &stage, Value first, int64_t rows) {
  Value ring = rings.at(stage.kernel->getResult(0));
  bool reduces = stage.rowBytes == 0;
  RankedTensorType type =
      reduces ? tensorTypeOf(ring) : withRows(ring, stage.loop, rows);
  auto kernel = cast<KernelOp>(stage.kernel->clone());
  for (const RowRead &read : stage.reads) {
    Value source = rings.lookup(read.source);
    if (!source)
      continue;
    if (!read.keepsRows)
      moveViewsInside(kernel, read);
    kernel.setOperand(read.input,
                      read.keepsRows ? viewRing(*this, read, source) : source);
  }
  if (reduces)
    kernel.setOperand(kernel.getInputs().size() - 1, ring);
  else
    kernel.setInPlace({});
  kernel.getInputsMutable().append(first);
  kernel.getBody()->addArgument(first.getType(), getLoc());
  kernel.getOutputsMutable().assign(buildEmpty(*this, getLoc(), type));
  kernel.getResult(0).setType(type);
  kernel.setBand({stage.loop, rows});
  insert(kernel);
  if (reduces)
    return kernel.getResult(0);

  UnitSlice place(*this, getLoc(), type);
  int64_t ringRows = shapeOf(ring)[stage.loop];
  if (ringRows == stage.rows)
    place.offsets[stage.loop] = first;
  else if (ringRows != bandRows)
    place.offsets[stage.loop] =
        arith::RemUIOp::create(*this, first, buildIndex(ringRows)).getResult();
  return place.insert(*this, getLoc(), kernel.getResult(0), ring);
}

void PipeBuilder::buildBandIf(Value condition, const Stage &stage, Value first,
                              int64_t rows) {
  Value result = stage.kernel->getResult(0), ring = rings.at(result);
  auto branch = IfOp::create(*this, ring.getType(), condition);
  InsertionGuard guard(*this);
  createBlock(&branch.getThenRegion());
  YieldOp::create(*this, buildBand(stage, first, rows));
  createBlock(&branch.getElseRegion());
  YieldOp::create(*this, ring);
  rings[result] = branch.getResult(0);
}

void PipeBuilder::buildStage(const Stage &stage, const Timetable::Entry &entry,
                             Value trip) {
  setLoc(stage.kernel->getLoc());
  auto test = [&](arith::CmpIPredicate predicate, Value value,
                  int64_t number) -> Value {
    return arith::CmpIOp::create(*this, predicate, value, buildIndex(number));
  };
  Value zero = buildIndex(0), period = buildIndex(entry.period);
  Value elapsed = arith::SubIOp::create(*this, trip, buildIndex(entry.delay));
  // Without a sign, the divisions need few bits.
  Value natural = arith::MaxSIOp::create(*this, elapsed, zero);
  Value first = arith::MulIOp::create(
      *this, arith::DivUIOp::create(*this, natural, period),
      buildIndex(bandRows));
  int64_t end = stage.rows / bandRows * entry.period;
  Value isDue = arith::AndIOp::create(
      *this, test(arith::CmpIPredicate::ult, elapsed, end),
      test(arith::CmpIPredicate::eq,
           arith::RemUIOp::create(*this, natural, period), 0));
  buildBandIf(isDue, stage, first, bandRows);
  if (int64_t rest = stage.rows % bandRows)
    buildBandIf(test(arith::CmpIPredicate::eq, elapsed, end), stage, first,
                rest);
}

void exg::replaceByLoop(TimedPipe pipe) {
  Stage &last = pipe.stages.front();
  if (last.rowBytes == 0) {
    last.kernel = isolateReduction(last.kernel);
    last.loop = shapeOf(last.kernel.getResult(0)).size();
  }
  PipeBuilder builder(last.kernel, pipe.timetable.bandRows);
  Location loc = builder.getLoc();
  auto timed = llvm::zip_equal(pipe.stages, pipe.timetable.entries);
  SmallVector<Value> results, starts;
  for (auto [stage, entry] : timed) {
    results.push_back(stage.kernel.getResult(0));
    starts.push_back(
        stage.rowBytes == 0
            ? stage.kernel.getInputs().back()
            : buildEmpty(builder, stage.kernel.getLoc(),
                         withRows(results.back(), stage.loop, entry.ringRows)));
  }
  Value begin = builder.buildIndex(0),
        end = builder.buildIndex(pipe.timetable.trips),
        step = builder.buildIndex(1);
  SmallVector<Value> finished = buildCountedLoop(
      builder, loc, begin, end, step, starts,
      [&](Value trip, ValueRange carries) {
        for (auto [result, carry] : llvm::zip_equal(results, carries))
          builder.rings[result] = carry;
        for (auto [stage, entry] : llvm::reverse(timed))
          builder.buildStage(stage, entry, trip);
        return llvm::map_to_vector(
            results, [&](Value result) { return builder.rings.at(result); });
      });
  results.front().replaceAllUsesWith(finished.front());
}
