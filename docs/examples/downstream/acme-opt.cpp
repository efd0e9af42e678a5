//===- acme-opt.cpp - An opt tool with exg's passes and its own dialect ---===//

#include "exg/IR/Ops.h"
#include "exg/IR/SequenceOpInterface.h"
#include "exg/Pipelines/Pipelines.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

#include "AcmeDialect.h.inc"
#define GET_OP_CLASSES
#include "AcmeOps.h.inc"

#include "AcmeDialect.cpp.inc"
#define GET_OP_CLASSES
#include "AcmeOps.cpp.inc"

using namespace mlir;
using namespace acme;

void AcmeDialect::initialize() { addOperations<CdfOp, RunningSumOp>(); }

/// For exg-expand-sequences, which goes on to expand the softmax.
FailureOr<SmallVector<Value>> CdfOp::expand(RewriterBase &rewriter) {
  Value shares =
      exg::SoftmaxOp::create(rewriter, getLoc(), getLogits(), /*axis=*/0);
  return SmallVector<Value>{
      RunningSumOp::create(rewriter, getLoc(), getType(), shares).getResult()};
}

/// For exg-bufferize, which has decided by then whether the row is a copy.
LogicalResult
RunningSumOp::bufferize(RewriterBase &rewriter,
                        const bufferization::BufferizationOptions &options,
                        bufferization::BufferizationState &state) {
  FailureOr<Value> row =
      bufferization::getBuffer(rewriter, getRow(), options, state);
  if (failed(row))
    return failure();
  RunningSumOp::create(rewriter, getLoc(), Type(), *row);
  bufferization::replaceOpWithBufferizedValues(rewriter, *this, *row);
  return success();
}

/// For exg-plan-memory, which then knows that the op does not keep the buffer.
void RunningSumOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (getResult())
    return;
  effects.emplace_back(MemoryEffects::Read::get(), &getRowMutable());
  effects.emplace_back(MemoryEffects::Write::get(), &getRowMutable());
}

static void lowerToLoop(RunningSumOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value row = op.getRow();
  Value one = arith::ConstantIndexOp::create(builder, 1);
  auto loop = scf::ForOp::create(builder, one,
                                 memref::DimOp::create(builder, row, 0), one);
  builder.setInsertionPointToStart(loop.getBody());
  Value at = loop.getInductionVar();
  Value before = memref::LoadOp::create(
      builder, row, Value(arith::SubIOp::create(builder, at, one)));
  Value sum = arith::AddFOp::create(builder, before,
                                    memref::LoadOp::create(builder, row, at));
  memref::StoreOp::create(builder, sum, row, at);
  op.erase();
}

namespace {
struct LowerAcme : PassWrapper<LowerAcme, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerAcme)

  StringRef getArgument() const override { return "acme-to-loops"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, scf::SCFDialect>();
  }
  void runOnOperation() override { getOperation()->walk(lowerToLoop); }
};
} // namespace

int main(int argc, char **argv) {
  exg::registerAllPasses();
  PassRegistration<LowerAcme>();
  DialectRegistry registry;
  exg::registerAllDialects(registry);
  registry.insert<AcmeDialect>();
  return asMainReturnCode(MlirOptMain(argc, argv, "acme-opt\n", registry));
}
