//===- WavefrontLoops.cpp - The loops of a wavefront ----------------------===//
//
//   for first = begin to end step tripsPerPass carry(buffers) {
//     for row = 0 to rows + trips * tripLag step bandRows {
//       for trip = first to first + trips carry(buffers) {
//         kernel on bandRows rows from row - (trip - first) * tripLag
//   } } }
//
// Each band starts from the carries of its pass, and ends with the same ones.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/WavefrontLoops.h"

#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;

static Value buildIndex(ImplicitLocOpBuilder &builder, int64_t number) {
  return arith::ConstantIndexOp::create(builder, number);
}

/// Gives each kernel its rows of the band at `row`.
static void placeKernels(const Wavefront &front, Value row,
                         DenseMap<Operation *, RowRange> &ranges) {
  ForOp loop = front.loop;
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(), loop.getBody());
  Value trip =
      arith::SubIOp::create(builder, loop.getCounter(), loop.getLowerBound());
  Value lag =
      arith::MulIOp::create(builder, trip, buildIndex(builder, front.tripLag));
  Value first = arith::SubIOp::create(builder, row, lag);
  int64_t offset = 0;
  for (KernelOp kernel : loop.getBody()->getOps<KernelOp>()) {
    ranges[kernel] = {
        arith::AddIOp::create(builder, first, buildIndex(builder, offset)),
        front.bandRows};
    offset -= front.kernelLag;
  }
}

void exg::replaceByLoops(const Wavefront &front,
                         DenseMap<Operation *, RowRange> &ranges) {
  ForOp loop = front.loop;
  Location loc = loop.getLoc();
  for (memref::AllocOp temporary :
       llvm::make_early_inc_range(loop.getBody()->getOps<memref::AllocOp>()))
    temporary->moveBefore(loop);

  ImplicitLocOpBuilder builder(loc, loop);
  auto uses = llvm::to_vector(llvm::make_pointer_range(loop->getUses()));
  Value zero = buildIndex(builder, 0),
        bandRows = buildIndex(builder, front.bandRows),
        tripsPerPass = buildIndex(builder, front.tripsPerPass);
  auto buildPass = [&](Value first, ValueRange carries) {
    Value trips = arith::MinUIOp::create(
        builder, arith::SubIOp::create(builder, loop.getUpperBound(), first),
        tripsPerPass);
    Value end = arith::AddIOp::create(builder, first, trips);
    Value lag = arith::MulIOp::create(builder, trips,
                                      buildIndex(builder, front.tripLag));
    Value rows =
        arith::AddIOp::create(builder, lag, buildIndex(builder, front.rows));
    return buildCountedLoop(builder, loc, zero, rows, bandRows, carries,
                            [&](Value row, ValueRange) {
                              loop->remove();
                              builder.insert(loop);
                              loop.getLowerBoundMutable().assign(first);
                              loop.getUpperBoundMutable().assign(end);
                              loop.getInitValuesMutable().assign(carries);
                              placeKernels(front, row, ranges);
                              return SmallVector<Value>(loop.getResults());
                            });
  };
  SmallVector<Value> results =
      buildCountedLoop(builder, loc, loop.getLowerBound(), loop.getUpperBound(),
                       tripsPerPass, loop.getInitValues(), buildPass);
  for (OpOperand *use : uses)
    use->set(results[cast<OpResult>(use->get()).getResultNumber()]);
}
