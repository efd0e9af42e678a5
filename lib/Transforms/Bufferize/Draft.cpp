//===- Draft.cpp - Buffers that share nothing -----------------------------===//

#include "Analysis/Shapes.h"
#include "Transforms/Bufferize/Drafter.h"
#include "Transforms/Bufferize/Views.h"
#include "Transforms/ExtentBuilders.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

using bufferization::ToBufferOp;
using bufferization::ToTensorOp;

static constexpr StringLiteral kProbe = "exg.probe";

bool exg::isProbe(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) && op->getDiscardableAttr(kProbe);
}

void exg::buildProbe(OpBuilder &builder, Value tensor, int64_t id) {
  UnrealizedConversionCastOp::create(builder, tensor.getLoc(), TypeRange(),
                                     tensor)
      ->setDiscardableAttr(kProbe, builder.getI64IntegerAttr(id));
}

//===----------------------------------------------------------------------===//
// Tensors and their buffers
//===----------------------------------------------------------------------===//

Value Drafter::bufferOf(Value tensor) {
  if (auto glue = tensor.getDefiningOp<ToTensorOp>())
    return glue.getBuffer();
  // An argument of a foreign region, whose op is rewritten after its body.
  return *bufferization::getBuffer(rewriter, tensor, options, foreignState);
}

void Drafter::bind(Value tensor, Value buffer) {
  Value glue =
      ToTensorOp::create(rewriter, tensor.getLoc(), tensor.getType(), buffer);
  tensor.replaceUsesWithIf(glue, [&](OpOperand &use) {
    return use.getOwner() != buffer.getDefiningOp();
  });
}

Value Drafter::allocateLike(Location loc, Value like) {
  auto type = cast<MemRefType>(getDenseBufferType(like.getType()));
  SmallVector<Value> sizes;
  if (isa<GraphOp>(function))
    sizes = buildOpenSizes(rewriter, loc, type, findShape(like));
  else
    for (int64_t dim : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dim))
        sizes.push_back(rewriter.createOrFold<memref::DimOp>(loc, like, dim));
  Value buffer = memref::AllocOp::create(rewriter, loc, type, sizes);
  if (!sizes.empty()) {
    Value origin = sizeOrigins.lookup_or(like, like);
    sizeOrigins[buffer] = origin;
  }
  return buffer;
}

void Drafter::copy(Location loc, Value source, Value target,
                   CopyPurpose purpose, std::optional<Hole> hole) {
  if (!undefined.contains(source))
    DraftCopy::build(rewriter, loc, source, target, purpose, hole);
}

Value Drafter::clone(Location loc, Value source, CopyPurpose purpose) {
  if (isa<UnrankedMemRefType>(source.getType()))
    return buildCast(
        rewriter,
        clone(loc, source.getDefiningOp<memref::CastOp>().getSource(), purpose),
        source.getType());
  Value buffer = allocateLike(loc, source);
  copy(loc, source, buffer, purpose);
  return buffer;
}

Value Drafter::freeze(Location loc, Value view, bool mayChange) {
  Operation *op = view.getDefiningOp();
  bool isUndefined = isa_and_present<ViewLikeOpInterface>(op) &&
                     undefined.contains(op->getOperand(0));
  if (isUndefined)
    undefined.insert(view);
  if (!mayChange && view.getType() == getDenseBufferType(view.getType()))
    return view;
  Value buffer =
      clone(loc, view, mayChange ? CopyPurpose::Snapshot : CopyPurpose::Slice);
  if (isUndefined)
    undefined.insert(buffer);
  return buffer;
}

Value Drafter::getGlobal(Location loc, memref::GlobalOp global) {
  return memref::GetGlobalOp::create(rewriter, loc, global.getType(),
                                     global.getSymNameAttr());
}

LogicalResult Drafter::replace(Operation *op, ValueRange buffers) {
  for (auto [result, buffer] : llvm::zip_equal(op->getResults(), buffers)) {
    if (isTensor(result))
      bind(result, buffer);
    else
      result.replaceAllUsesWith(buffer);
  }
  op->erase();
  return success();
}

//===----------------------------------------------------------------------===//
// The ops of exg
//===----------------------------------------------------------------------===//

LogicalResult Drafter::rewrite(ReadOp op) {
  Value variable =
      getGlobal(op.getLoc(), globals.lookup(op.getVariableAttr().getAttr()));
  return replace(op, freeze(op.getLoc(), variable, /*mayChange=*/true));
}

LogicalResult Drafter::rewrite(WriteOp op) {
  Location loc = op.getLoc();
  Value variable =
      getGlobal(loc, globals.lookup(op.getVariableAttr().getAttr()));
  copy(loc, bufferOf(op.getValue()), variable, CopyPurpose::Store);
  if (op->getNumResults() == 0)
    return replace(op, {});
  Value done = arith::ConstantIntOp::create(rewriter, loc, 1, 1);
  return replace(op, {AfterOp::create(rewriter, loc, done.getType(), done,
                                      ValueRange(variable), UnitAttr())});
}

/// On buffers, the op comes between the writes to its dependences and the later
/// reads of its value.
LogicalResult Drafter::rewrite(AfterOp op) {
  for (OpOperand &operand : op->getOpOperands())
    if (isTensor(operand.get()))
      operand.set(bufferOf(operand.get()));
  if (isTensor(op)) {
    rewriter.setInsertionPointAfter(op);
    bind(op, op.getValue());
    op.getResult().setType(op.getValue().getType());
  }
  return success();
}

LogicalResult Drafter::rewrite(KernelOp op) {
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isTensor(operand.get()))
      continue;
    Value buffer = bufferOf(operand.get());
    operand.set(op.isDpsInit(&operand) ? allocateLike(op.getLoc(), buffer)
                                       : buffer);
  }
  for (auto [result, output] : llvm::zip(op.getResults(), op.getOutputs()))
    bind(result, output);
  rewriter.eraseOpResults(op, selectTensors(op.getResults()));
  return success();
}

/// Whether `buffer` is a copy, or a cast that `clone` can look through.
static bool isCloneable(Value buffer) {
  auto cast = buffer.getDefiningOp<memref::CastOp>();
  return isa<MemRefType>((cast ? cast.getSource() : buffer).getType());
}

LogicalResult Drafter::rewriteCall(CallOpInterface op, const Summary &summary) {
  using Kind = Summary::Argument::Kind;
  Location loc = op.getLoc();
  SmallVector<Value> operands(op.getArgOperands());
  for (auto [position, argument] : llvm::enumerate(summary.arguments)) {
    Type type = summary.type.getInput(position);
    if (argument.kind == Kind::Output)
      operands.push_back(
          memref::AllocOp::create(rewriter, loc, cast<MemRefType>(type)));
    if (argument.kind != Kind::Input)
      continue;
    Value buffer = freeze(loc, bufferOf(operands[position]), false);
    if (argument.isModified && !isCloneable(buffer))
      return op.emitOpError() << "may modify argument #" << position
                              << ", which has no rank to copy it by; mark it "
                                 "bufferization.access = \"read\"";
    if (buffer.getType() != type)
      return op.emitOpError() << "passes a buffer of " << buffer.getType()
                              << ", but the callee takes " << type;
    operands[position] = argument.isModified
                             ? clone(loc, buffer, CopyPurpose::Donation)
                             : buffer;
  }

  StringAttr callee = getCalleeName(op);
  TypeRange types = summary.type.getResults();
  Operation *call =
      isa<CallOp>(op)
          ? CallOp::create(rewriter, loc, types, callee, operands)
                .getOperation()
          : func::CallOp::create(rewriter, loc, callee, types, operands);
  call->setDiscardableAttrs(op->getDiscardableAttrDictionary());

  llvm::append_range(operands, call->getResults());
  IRMapping mapping;
  mapping.map(summary.views->getArguments(), operands);
  for (Operation &view : *summary.views)
    rewriter.clone(view, mapping);
  SmallVector<Value> results;
  for (auto [result, view] :
       llvm::zip_equal(op->getResults(), summary.results)) {
    Value value = mapping.lookup(view);
    if (isTensor(result)) {
      memref::GlobalOp global = globals.findRoot(view);
      value = freeze(loc, value, global && !global.getConstant());
    }
    results.push_back(value);
  }
  return replace(op, results);
}

//===----------------------------------------------------------------------===//
// Traversal
//===----------------------------------------------------------------------===//

LogicalResult Drafter::rewriteOp(Operation *op) {
  rewriter.setInsertionPoint(op);
  if (isStructured(op))
    return rewriteStructured(op);
  if (llvm::none_of(op->getOperands(), isTensor) &&
      llvm::none_of(op->getResults(), isTensor))
    return isa<KernelOp>(op) ? success() : rewriteForeign(op);
  if (const Summary *summary = summaries.lookupCallee(op))
    return rewriteCall(cast<CallOpInterface>(op), *summary);
  if (isProbe(op)) {
    op->setOperand(0, bufferOf(op->getOperand(0)));
    return success();
  }
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<AfterOp, KernelOp, ReadOp, WriteOp, arith::SelectOp, tensor::DimOp,
            tensor::EmptyOp, ToBufferOp, ToTensorOp>(
          [&](auto typed) { return rewrite(typed); })
      .Case([&](arith::ConstantOp constant) {
        auto value = cast<ElementsAttr>(constant.getValue());
        return replace(op,
                       getGlobal(op->getLoc(), globals.getConstant(value, op)));
      })
      .Default([&](auto) { return rewriteForeign(op); });
}

/// Rewrites all but the terminators, which are up to `op`.
LogicalResult Drafter::rewriteRegions(Operation *op) {
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    Block &block = region.front();
    for (Operation *nested : llvm::to_vector(
             llvm::make_pointer_range(block.without_terminator()))) {
      if (isa<ToBufferOp, ToTensorOp>(nested) && !userCasts.erase(nested))
        continue;
      OperationName name = nested->getName();
      Operation *before = nested->getPrevNode(), *next = nested->getNextNode();
      if (failed(rewriteOp(nested)))
        return failure();
      for (Operation *made = before ? before->getNextNode() : &block.front();
           made != next; made = made->getNextNode())
        if (made->getName() != name &&
            (made->getNumResults() == 0 || isa<memref::LoadOp>(made)))
          notes.origins.insert_or_assign(made, name);
    }
  }
  return success();
}

void Drafter::removeGlue() {
  function.walk([&](Operation *op) {
    if (auto glue = dyn_cast<ToBufferOp>(op)) {
      rewriter.setInsertionPoint(op);
      rewriter.replaceOp(
          op, buildCast(rewriter, bufferOf(glue.getTensor()), glue.getType()));
    }
  });
  function.walk([&](Operation *op) {
    if (auto id = op->getDiscardableAttr(kProbe))
      notes.probes[cast<IntegerAttr>(id).getInt()] = {op->getOperand(0),
                                                      op->getParentOp()};
    if (isa<ToTensorOp>(op) || isProbe(op))
      op->erase();
  });
}

Drafter::Drafter(FunctionOpInterface function, const Summaries &summaries,
                 Globals &globals)
    : function(function), summaries(summaries), globals(globals),
      rewriter(function.getContext()) {
  options.bufferAlignment = 0;
  options.memCpyFn = [&](OpBuilder &builder, Location loc, Value source,
                         Value target) {
    DraftCopy::build(builder, loc, source, target, CopyPurpose::Placement);
    return success();
  };
  // The ops of exg are rewritten here, and the body of a kernel keeps its
  // tensors.
  options.opFilter.denyOperation([](Operation *op) {
    return isa_and_present<ExgDialect>(op->getDialect()) ||
           op->getParentOfType<KernelOp>();
  });
}

FailureOr<DraftNotes> Drafter::run() {
  function.walk([&](Operation *op) {
    if (isa<ToBufferOp, ToTensorOp>(op))
      userCasts.insert(op);
    else if (isa<memref::AllocOp, ViewLikeOpInterface>(op) &&
             llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
      notes.userOps.insert(op);
  });
  Block &body = function.front();
  Operation *terminator = body.getTerminator();
  notes.tensorArguments = selectTensors(body.getArguments());
  notes.tensorResults = selectTensors(terminator->getOperands());

  rewriter.setInsertionPointToStart(&body);
  for (unsigned position : notes.tensorArguments.set_bits()) {
    BlockArgument argument = body.getArgument(position);
    auto glue = ToTensorOp::create(rewriter, argument.getLoc(),
                                   argument.getType(), argument);
    argument.replaceAllUsesExcept(glue, glue);
    argument.setType(getDenseBufferType(argument.getType()));
  }
  if (failed(rewriteRegions(function)))
    return failure();

  rewriter.setInsertionPoint(terminator);
  for (unsigned position : notes.tensorResults.set_bits()) {
    Value result = bufferOf(terminator->getOperand(position));
    if (!isCloneable(result))
      return terminator->emitOpError("cannot return a tensor of unknown rank");
    terminator->setOperand(
        position, clone(terminator->getLoc(), result, CopyPurpose::Result));
    notes.origins.insert_or_assign(terminator->getPrevNode(),
                                   terminator->getName());
  }
  removeGlue();
  return std::move(notes);
}

FailureOr<DraftNotes> exg::draftBuffers(FunctionOpInterface function,
                                        const Summaries &summaries,
                                        Globals &globals) {
  return Drafter(function, summaries, globals).run();
}
