//===- Rewrite.cpp - Replacing tensors by buffers -------------------------===//
//
// Ops are rewritten in program order. Meanwhile each tensor that already has a
// buffer is a `bufferization.to_tensor` of it, which is also what the ops of
// other dialects expect when they rewrite themselves.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/Rewrite.h"

#include "IR/Carries.h"
#include "Transforms/Bufferize/Copies.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Bufferize.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

static bool isTensor(Value value) { return isa<TensorType>(value.getType()); }

static Value bufferOf(Value tensor) {
  return tensor.getDefiningOp<bufferization::ToTensorOp>().getBuffer();
}

static llvm::BitVector selectTensors(ValueRange values) {
  llvm::BitVector selected;
  for (Value value : values)
    selected.push_back(isTensor(value));
  return selected;
}

namespace {
class BufferRewriter {
public:
  BufferRewriter(ModuleOp module, const InPlaceDecisions &decisions)
      : decisions(decisions), rewriter(module.getContext()), symbols(module) {}

  void rewriteVariable(VariableOp op);
  LogicalResult rewriteGraph(GraphOp op);

private:
  LogicalResult rewriteRegions(Operation *op);
  LogicalResult rewriteOp(Operation *op);
  LogicalResult rewriteLoop(Operation *op);
  LogicalResult rewriteForeign(Operation *op);
  LogicalResult rewrite(IfOp op);
  LogicalResult rewrite(CallOp op);
  LogicalResult rewrite(KernelOp op);
  LogicalResult rewrite(ReadOp op);
  LogicalResult rewrite(WriteOp op);
  LogicalResult rewrite(arith::ConstantOp op);
  LogicalResult rewrite(tensor::EmptyOp op);

  void relocateDestinations(Operation *op);
  void moveResultsToOutputs();
  Value getGlobal(StringAttr name);
  Value asTensor(Value buffer);
  /// Makes the users of `tensor` see `buffer`, from the insertion point on.
  void bind(Value tensor, Value buffer);
  LogicalResult replace(Operation *op, ValueRange buffers);

  const InPlaceDecisions &decisions;
  IRRewriter rewriter;
  SymbolTable symbols;
  DenseMap<Attribute, StringAttr> constantNames;
  bufferization::BufferizationState foreignState;

  GraphOp graph;
  /// One value for each global, so that equal storage means an equal root.
  DenseMap<StringAttr, Value> globals;
};
} // namespace

//===----------------------------------------------------------------------===//
// Tensors and their buffers
//===----------------------------------------------------------------------===//

Value BufferRewriter::asTensor(Value buffer) {
  return bufferization::ToTensorOp::create(
      rewriter, buffer.getLoc(),
      memref::getTensorTypeFromMemRefType(buffer.getType()), buffer);
}

void BufferRewriter::bind(Value tensor, Value buffer) {
  tensor.replaceAllUsesWith(asTensor(buffer));
}

LogicalResult BufferRewriter::replace(Operation *op, ValueRange buffers) {
  for (auto [result, buffer] : llvm::zip_equal(op->getResults(), buffers))
    bind(result, buffer);
  op->erase();
  return success();
}

void BufferRewriter::relocateDestinations(Operation *op) {
  for (OpOperand &operand : op->getOpOperands()) {
    Value tensor = operand.get();
    if (decisions.freshOperands.contains(&operand))
      operand.set(
          asTensor(buildAllocation(rewriter, op->getLoc(), tensor.getType())));
    else if (auto copied = decisions.copiedOperands.find(&operand);
             copied != decisions.copiedOperands.end())
      operand.set(asTensor(buildClone(rewriter, op->getLoc(), bufferOf(tensor),
                                      copied->second)));
  }
}

//===----------------------------------------------------------------------===//
// Constants and variables
//===----------------------------------------------------------------------===//

Value BufferRewriter::getGlobal(StringAttr name) {
  Value &buffer = globals[name];
  if (!buffer) {
    auto global = symbols.lookup<memref::GlobalOp>(name);
    OpBuilder builder = OpBuilder::atBlockBegin(graph.getBody());
    buffer = memref::GetGlobalOp::create(builder, global.getLoc(),
                                         global.getType(), name);
  }
  return buffer;
}

void BufferRewriter::rewriteVariable(VariableOp op) {
  rewriter.setInsertionPoint(op);
  auto global = memref::GlobalOp::create(
      rewriter, op.getLoc(), op.getSymName(), /*sym_visibility=*/nullptr,
      getDenseBufferType(op.getType()), op.getInitialValue(),
      /*constant=*/false, /*alignment=*/nullptr);
  symbols.erase(op);
  symbols.insert(global);
}

LogicalResult BufferRewriter::rewrite(arith::ConstantOp op) {
  StringAttr &name = constantNames[op.getValue()];
  if (!name) {
    OpBuilder builder(graph);
    name = symbols.insert(memref::GlobalOp::create(
        builder, op.getLoc(), "constant", builder.getStringAttr("private"),
        getDenseBufferType(op.getType()), op.getValue(), /*constant=*/true,
        /*alignment=*/nullptr));
  }
  return replace(op, getGlobal(name));
}

LogicalResult BufferRewriter::rewrite(ReadOp op) {
  Value buffer = getGlobal(op.getVariableAttr().getAttr());
  if (auto copied = decisions.copiedReads.find(op);
      copied != decisions.copiedReads.end())
    buffer = buildClone(rewriter, op.getLoc(), buffer, copied->second);
  return replace(op, buffer);
}

LogicalResult BufferRewriter::rewrite(WriteOp op) {
  buildCopy(rewriter, op.getLoc(), bufferOf(op.getValue()),
            getGlobal(op.getVariableAttr().getAttr()),
            "the new value of a variable lies in another buffer");
  return replace(op, {});
}

//===----------------------------------------------------------------------===//
// Computations
//===----------------------------------------------------------------------===//

LogicalResult BufferRewriter::rewrite(tensor::EmptyOp op) {
  return replace(op, buildAllocation(rewriter, op.getLoc(), op.getType()));
}

LogicalResult BufferRewriter::rewrite(KernelOp op) {
  for (OpOperand &operand : op->getOpOperands())
    if (isTensor(operand.get()))
      operand.set(bufferOf(operand.get()));
  for (auto [result, output] : llvm::zip(op.getResults(), op.getOutputs()))
    bind(result, output);
  rewriter.eraseOpResults(op, selectTensors(op.getResults()));
  return success();
}

LogicalResult BufferRewriter::rewriteForeign(Operation *op) {
  // Upstream would copy here too, but could not say why.
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op)) {
    Value source = bufferOf(collapse.getSrc());
    if (!memref::CollapseShapeOp::isGuaranteedCollapsible(
            cast<MemRefType>(source.getType()),
            collapse.getReassociationIndices()))
      collapse.getSrcMutable().set(asTensor(buildClone(
          rewriter, op->getLoc(), source, "a strided view is reshaped")));
  }
  std::string reason = ("'" + op->getName().getStringRef() +
                        "' places data that lies in another buffer")
                           .str();
  bufferization::BufferizationOptions options;
  options.memCpyFn = [&](OpBuilder &builder, Location loc, Value source,
                         Value target) {
    buildCopy(builder, loc, source, target, reason);
    return success();
  };
  return bufferization::bufferizeOp(op, options, foreignState);
}

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

LogicalResult BufferRewriter::rewrite(CallOp op) {
  Location loc = op.getLoc();
  for (OpOperand &operand : op.getArgumentsMutable()) {
    if (!isTensor(operand.get()))
      continue;
    Value buffer = bufferOf(operand.get());
    if (buffer.getType() != getDenseBufferType(buffer.getType()))
      buffer = buildClone(rewriter, loc, buffer,
                          "a subgraph takes whole buffers, not slices");
    operand.set(buffer);
  }
  for (Value result : llvm::make_filter_range(op.getResults(), isTensor)) {
    Value output = buildAllocation(rewriter, loc, result.getType());
    op.getArgumentsMutable().append(output);
    bind(result, output);
  }
  op.removeArgAttrsAttr();
  op.removeResAttrsAttr();
  rewriter.eraseOpResults(op, selectTensors(op.getResults()));
  return success();
}

LogicalResult BufferRewriter::rewrite(IfOp op) {
  if (failed(rewriteRegions(op)))
    return failure();
  llvm::BitVector tensors = selectTensors(op.getResults());
  for (unsigned position : tensors.set_bits()) {
    OpOperand *first = &getForwardedValues(op.getThenRegion())[position];
    OpOperand *second = &getForwardedValues(op.getElseRegion())[position];
    rewriter.setInsertionPoint(op);
    Value buffer = bufferOf(first->get());
    if (buffer != bufferOf(second->get()) ||
        !decisions.handedOver.contains(first) ||
        !decisions.handedOver.contains(second))
      buffer = buildAllocation(rewriter, op.getLoc(), buffer.getType());
    bind(op.getResult(position), buffer);
    for (OpOperand *yielded : {first, second}) {
      rewriter.setInsertionPoint(yielded->getOwner());
      buildCopy(rewriter, yielded->getOwner()->getLoc(),
                bufferOf(yielded->get()), buffer,
                "the arms of a branch must leave their result in one buffer");
    }
  }
  for (Region *region : op.getRegions())
    region->front().getTerminator()->eraseOperands(tensors);
  rewriter.eraseOpResults(op, tensors);
  return success();
}

LogicalResult BufferRewriter::rewriteLoop(Operation *op) {
  SmallVector<Carry> carries = getCarries(op);
  llvm::BitVector tensors = selectTensors(op->getResults());
  for (unsigned position : tensors.set_bits())
    for (Value value : carries[position].getValues())
      bind(value, bufferOf(carries[position].init->get()));
  if (failed(rewriteRegions(op)))
    return failure();

  for (Region &region : op->getRegions()) {
    SmallVector<BufferMove> moves;
    for (unsigned position : tensors.set_bits())
      moves.push_back({bufferOf(getForwardedValues(region)[position].get()),
                       bufferOf(carries[position].init->get())});
    Operation *terminator = region.front().getTerminator();
    rewriter.setInsertionPoint(terminator);
    buildParallelMove(rewriter, terminator->getLoc(), moves,
                      "the next value of a loop carry lies in another buffer");
  }
  eraseCarries(rewriter, op, tensors);
  return success();
}

LogicalResult BufferRewriter::rewriteOp(Operation *op) {
  rewriter.setInsertionPoint(op);
  relocateDestinations(op);
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<CallOp, IfOp, KernelOp, ReadOp, WriteOp, tensor::EmptyOp>(
          [&](auto typed) { return rewrite(typed); })
      .Case<ForOp, WhileOp>([&](auto) { return rewriteLoop(op); })
      .Case([&](arith::ConstantOp constant) {
        return isTensor(constant) ? rewrite(constant) : success();
      })
      .Default([&](auto) { return rewriteForeign(op); });
}

/// Rewrites all but the terminators, which are up to `op`.
LogicalResult BufferRewriter::rewriteRegions(Operation *op) {
  for (Region &region : op->getRegions())
    for (Operation *nested : llvm::to_vector(
             llvm::make_pointer_range(region.front().without_terminator())))
      if (!isa<bufferization::ToTensorOp>(nested) && failed(rewriteOp(nested)))
        return failure();
  return success();
}

void BufferRewriter::moveResultsToOutputs() {
  Operation *terminator = graph.getBody()->getTerminator();
  rewriter.setInsertionPoint(terminator);
  llvm::BitVector tensors = selectTensors(terminator->getOperands());
  for (unsigned position : tensors.set_bits()) {
    Value result = bufferOf(terminator->getOperand(position));
    NamedAttrList attributes(graph.getResultAttrDict(position));
    attributes.set(ExgDialect::kOutputAttrName, rewriter.getUnitAttr());
    (void)graph.insertArgument(
        graph.getNumArguments(), getDenseBufferType(result.getType()),
        attributes.getDictionary(graph.getContext()), terminator->getLoc());
    buildCopy(rewriter, terminator->getLoc(), result,
              graph.getArguments().back(),
              "a result lies in another buffer than its output");
  }
  terminator->eraseOperands(tensors);
  (void)graph.eraseResults(tensors);
}

LogicalResult BufferRewriter::rewriteGraph(GraphOp op) {
  graph = op;
  globals.clear();
  rewriter.setInsertionPointToStart(graph.getBody());
  for (BlockArgument argument : graph.getArguments()) {
    if (!isTensor(argument))
      continue;
    argument.setType(getDenseBufferType(argument.getType()));
    Value tensor = asTensor(argument);
    argument.replaceAllUsesExcept(tensor, tensor.getDefiningOp());
  }
  if (failed(rewriteRegions(graph)))
    return failure();
  moveResultsToOutputs();
  graph.updateTypeFromBody();
  graph.walk([&](bufferization::ToBufferOp glue) {
    rewriter.setInsertionPoint(glue);
    rewriter.replaceOp(
        glue, rewriter.createOrFold<memref::CastOp>(
                  glue.getLoc(), glue.getType(), bufferOf(glue.getTensor())));
  });
  graph.walk([](bufferization::ToTensorOp glue) { glue.erase(); });
  return success();
}

LogicalResult exg::rewriteToBuffers(ModuleOp module,
                                    const InPlaceDecisions &decisions) {
  BufferRewriter rewriter(module, decisions);
  for (VariableOp op : llvm::make_early_inc_range(module.getOps<VariableOp>()))
    rewriter.rewriteVariable(op);
  for (GraphOp graph : module.getOps<GraphOp>())
    if (failed(rewriter.rewriteGraph(graph)))
      return failure();
  return success();
}
