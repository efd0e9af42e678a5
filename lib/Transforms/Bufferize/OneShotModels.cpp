//===- OneShotModels.cpp - exg under One-Shot Bufferize -------------------===//
//
// These let upstream's pass handle the ops of exg inside a `func.func`. A loop
// keeps each carry in the buffer of its init, so it allocates nothing that
// outlives a trip. `exg-bufferize` does not use them.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Structure.h"
#include "IR/Carries.h"
#include "Transforms/Bufferize/Globals.h"
#include "Transforms/Bufferize/Views.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::exg;

/// Makes the users of `tensor` see `buffer`, from the insertion point on.
static void bind(RewriterBase &rewriter, Value tensor, Value buffer) {
  rewriter.replaceAllUsesWith(
      tensor,
      ToTensorOp::create(rewriter, tensor.getLoc(), tensor.getType(), buffer));
}

static LogicalResult useBuffer(RewriterBase &rewriter, OpOperand &operand,
                               const BufferizationOptions &options,
                               const BufferizationState &state) {
  if (!isTensor(operand.get()))
    return success();
  FailureOr<Value> buffer = getBuffer(rewriter, operand.get(), options, state);
  if (succeeded(buffer))
    operand.set(*buffer);
  return buffer;
}

static FailureOr<Value> allocate(OpBuilder &builder, Operation *op, Type type,
                                 const BufferizationOptions &options) {
  if (!cast<ShapedType>(type).hasStaticShape())
    return op->emitOpError() << "has " << type << ", which is not static";
  return options.createAlloc(builder, op->getLoc(),
                             cast<MemRefType>(getDenseBufferType(type)), {});
}

/// Looks through the casts between tensors and buffers.
static Value skipGlue(Value value) {
  while (isa_and_present<ToBufferOp, ToTensorOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

// A model replaces the defaults of its interface by hiding them.
// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
namespace {
/// An op that only reads its operands, and whose results are new.
template <typename Model, typename Op>
struct ReaderModel : BufferizableOpInterface::ExternalModel<Model, Op> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return true;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }
  AliasingValueList getAliasingValues(Operation *, OpOperand &,
                                      const AnalysisState &) const {
    return {};
  }
};

/// The op around a terminator rewrites it.
template <typename Op>
struct TerminatorModel : ReaderModel<TerminatorModel<Op>, Op> {
  bool mustBufferizeInPlace(Operation *, OpOperand &,
                            const AnalysisState &) const {
    return true;
  }
  LogicalResult bufferize(Operation *, RewriterBase &,
                          const BufferizationOptions &,
                          BufferizationState &) const {
    return success();
  }
};

struct IfModel : ReaderModel<IfModel, IfOp> {
  bool bufferizesToAllocation(Operation *, Value) const { return true; }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    if (llvm::any_of(op->getOperands(), isTensor))
      return op->emitOpError(
          "has no buffer form; run exg-expand-sequences first");
    llvm::BitVector tensors = selectTensors(op->getResults());
    for (auto [result, channel] :
         llvm::zip_equal(op->getResults(), getChannels(op))) {
      if (!isTensor(result))
        continue;
      rewriter.setInsertionPoint(op);
      FailureOr<Value> buffer =
          allocate(rewriter, op, result.getType(), options);
      if (failed(buffer))
        return failure();
      bind(rewriter, result, *buffer);
      for (OpOperand *source : channel.sources) {
        rewriter.setInsertionPoint(source->getOwner());
        if (failed(useBuffer(rewriter, *source, options, state)) ||
            failed(options.createMemCpy(rewriter, op->getLoc(), source->get(),
                                        *buffer)))
          return failure();
      }
    }
    for (Region &arm : op->getRegions())
      arm.front().getTerminator()->eraseOperands(tensors);
    rewriter.eraseOpResults(op, tensors);
    return success();
  }
};

template <typename Op>
struct LoopModel : BufferizableOpInterface::ExternalModel<LoopModel<Op>, Op> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return true;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return true;
  }
  bool isWritable(Operation *, Value, const AnalysisState &) const {
    return true;
  }
  AliasingValueList getAliasingValues(Operation *op, OpOperand &init,
                                      const AnalysisState &) const {
    unsigned first = op->getNumOperands() - op->getNumResults();
    return {{op->getResult(init.getOperandNumber() - first),
             BufferRelation::Equivalent}};
  }
  FailureOr<BufferLikeType> getBufferType(Operation *op, Value value,
                                          const BufferizationOptions &options,
                                          const BufferizationState &state,
                                          SmallVector<Value> &stack) const {
    for (const Carry &carry : getCarries(op))
      if (llvm::is_contained(carry.getValues(), value))
        return bufferization::getBufferType(carry.init->get(), options, state,
                                            stack);
    llvm_unreachable("every tensor of a loop is a carry");
  }

  /// Moves what `region` forwards into `buffers`, as if all at once.
  static LogicalResult moveBack(RewriterBase &rewriter, Region &region,
                                ArrayRef<Value> buffers,
                                const BufferizationOptions &options,
                                BufferizationState &state) {
    Operation *terminator = region.front().getTerminator();
    Location loc = terminator->getLoc();
    rewriter.setInsertionPoint(terminator);
    SmallVector<std::pair<Value, Value>> moves;
    for (auto [next, buffer] :
         llvm::zip_equal(getForwardedValues(region), buffers)) {
      if (!buffer || skipGlue(next.get()) == skipGlue(buffer))
        continue;
      FailureOr<Value> relay =
          allocate(rewriter, terminator, next.get().getType(), options);
      if (failed(relay) || failed(useBuffer(rewriter, next, options, state)) ||
          failed(options.createMemCpy(rewriter, loc, next.get(), *relay)))
        return failure();
      moves.emplace_back(*relay, buffer);
    }
    return success(llvm::all_of(moves, [&](auto move) {
      return succeeded(
          options.createMemCpy(rewriter, loc, move.first, move.second));
    }));
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    SmallVector<Value> buffers;
    for (const Carry &carry : getCarries(op)) {
      if (failed(useBuffer(rewriter, *carry.init, options, state)))
        return failure();
      buffers.push_back(isTensor(carry.result) ? carry.init->get() : nullptr);
      if (buffers.back())
        for (Value value : carry.getValues())
          bind(rewriter, value, buffers.back());
    }
    for (Region &region : op->getRegions())
      if (failed(moveBack(rewriter, region, buffers, options, state)))
        return failure();
    eraseCarries(rewriter, op, selectTensors(op->getResults()));
    return success();
  }
};

struct AfterModel
    : BufferizableOpInterface::ExternalModel<AfterModel, AfterOp> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return false;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }
  AliasingValueList getAliasingValues(Operation *op, OpOperand &operand,
                                      const AnalysisState &) const {
    if (operand.getOperandNumber() != 0)
      return {};
    return {{op->getResult(0), BufferRelation::Equivalent}};
  }
  /// One-Shot Bufferize reorders nothing.
  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &,
                          BufferizationState &) const {
    rewriter.replaceOp(op, op->getOperand(0));
    return success();
  }
};

/// The pass rewrites the body of a kernel too, so the kernel dissolves into it.
struct KernelModel : ReaderModel<KernelModel, KernelOp> {
  bool bufferizesToAllocation(Operation *, Value value) const {
    return isa<OpResult>(value);
  }
  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand,
                              const AnalysisState &) const {
    return !cast<KernelOp>(op).isDpsInit(&operand);
  }
  bool isWritable(Operation *, Value value, const AnalysisState &) const {
    return isa<OpResult>(value);
  }
  FailureOr<BufferLikeType> getBufferType(Operation *op, Value value,
                                          const BufferizationOptions &options,
                                          const BufferizationState &state,
                                          SmallVector<Value> &stack) const {
    if (auto input = dyn_cast<BlockArgument>(value))
      return bufferization::getBufferType(op->getOperand(input.getArgNumber()),
                                          options, state, stack);
    return cast<BufferLikeType>(getDenseBufferType(value.getType()));
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto kernel = cast<KernelOp>(op);
    if (!kernel.hasPureTensorSemantics())
      return op->emitOpError("is bufferized already");
    if (kernel.getBand())
      return op->emitOpError("has a band, which needs exg-bufferize");
    Operation *yield = kernel.getBody()->getTerminator();
    rewriter.inlineBlockBefore(kernel.getBody(), op, kernel.getInputs());
    SmallVector<Value> results;
    DenseSet<Value> taken(llvm::from_range,
                          llvm::map_range(kernel.getInputs(), skipGlue));
    for (OpOperand &value : yield->getOpOperands()) {
      Type type = value.get().getType();
      if (failed(useBuffer(rewriter, value, options, state)))
        return failure();
      Value buffer = value.get(), origin = skipGlue(buffer);
      if (!isa_and_present<AllocTensorOp, memref::AllocOp>(
              origin.getDefiningOp()) ||
          !taken.insert(origin).second) {
        FailureOr<Value> own = allocate(rewriter, op, type, options);
        if (failed(own) ||
            failed(options.createMemCpy(rewriter, op->getLoc(), buffer, *own)))
          return failure();
        buffer = *own;
      }
      results.push_back(buffer);
    }
    rewriter.eraseOp(yield);
    replaceOpWithBufferizedValues(rewriter, op, results);
    return success();
  }
};

static Value buildVariable(OpBuilder &builder, Operation *op, Type type,
                           FlatSymbolRefAttr name) {
  return memref::GetGlobalOp::create(builder, op->getLoc(),
                                     getDenseBufferType(type), name);
}

/// A read is a copy, since the analysis does not see writes to variables.
struct ReadModel : ReaderModel<ReadModel, ReadOp> {
  bool bufferizesToAllocation(Operation *, Value) const { return true; }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &) const {
    auto read = cast<ReadOp>(op);
    Value variable =
        buildVariable(rewriter, op, read.getType(), read.getVariableAttr());
    FailureOr<Value> buffer = allocate(rewriter, op, read.getType(), options);
    if (failed(buffer) ||
        failed(options.createMemCpy(rewriter, op->getLoc(), variable, *buffer)))
      return failure();
    replaceOpWithBufferizedValues(rewriter, op, *buffer);
    return success();
  }
};

struct WriteModel : ReaderModel<WriteModel, WriteOp> {
  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto write = cast<WriteOp>(op);
    Value variable = buildVariable(rewriter, op, write.getValue().getType(),
                                   write.getVariableAttr());
    if (failed(useBuffer(rewriter, op->getOpOperand(0), options, state)) ||
        failed(options.createMemCpy(rewriter, op->getLoc(), op->getOperand(0),
                                    variable)))
      return failure();
    // Its token orders nothing any more, but may pass through loops and calls.
    if (write.getToken())
      rewriter.replaceOpWithNewOp<UnrealizedConversionCastOp>(
          op, op->getResultTypes(), ValueRange());
    else
      rewriter.eraseOp(op);
    return success();
  }
};

struct VariableModel : ReaderModel<VariableModel, VariableOp> {
  bool hasTensorSemantics(Operation *) const { return true; }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &,
                          BufferizationState &state) const {
    state.getSymbolTables().invalidateSymbolTable(op->getParentOp());
    replaceByGlobal(rewriter, cast<VariableOp>(op));
    return success();
  }
};
} // namespace
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

void exg::registerBufferizableModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, ExgDialect *) {
    AfterOp::attachInterface<AfterModel>(*context);
    ConditionOp::attachInterface<TerminatorModel<ConditionOp>>(*context);
    ForOp::attachInterface<LoopModel<ForOp>>(*context);
    IfOp::attachInterface<IfModel>(*context);
    KernelOp::attachInterface<KernelModel>(*context);
    ReadOp::attachInterface<ReadModel>(*context);
    VariableOp::attachInterface<VariableModel>(*context);
    WhileOp::attachInterface<LoopModel<WhileOp>>(*context);
    WriteOp::attachInterface<WriteModel>(*context);
    YieldOp::attachInterface<TerminatorModel<YieldOp>>(*context);
  });
}
