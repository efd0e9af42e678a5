//===- Draft.cpp - Buffers that share nothing -----------------------------===//

#include "Analysis/Shapes.h"
#include "IR/Collectives.h"
#include "Transforms/Bufferize/Allocate.h"
#include "Transforms/Bufferize/Checks.h"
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
  return *bufferization::getBuffer(rewriter, tensor, foreignOptions,
                                   foreignState);
}

void Drafter::bind(Value tensor, Value buffer) {
  Value glue =
      ToTensorOp::create(rewriter, tensor.getLoc(), tensor.getType(), buffer);
  tensor.replaceUsesWithIf(glue, [&](OpOperand &use) {
    return use.getOwner() != buffer.getDefiningOp();
  });
}

void Drafter::rebind(Value tensor, function_ref<Value()> build) {
  Type type = tensor.getType();
  auto uses = llvm::to_vector(llvm::make_pointer_range(tensor.getUses()));
  Value glue = ToTensorOp::create(rewriter, tensor.getLoc(), type, build());
  for (OpOperand *use : uses)
    use->set(glue);
}

Value Drafter::allocate(Location loc, Type type, ValueRange sizes) {
  return buildAlloc(rewriter, loc, cast<MemRefType>(type), sizes,
                    context.options.bufferAlignment);
}

Value Drafter::allocateLike(Location loc, Value like) {
  BaseMemRefType type = getDenseBufferType(like.getType());
  if (isa<GraphOp>(function))
    return allocate(loc, type,
                    buildOpenSizes(rewriter, loc, type, findShape(like)));
  return buildAllocLike(rewriter, loc, like, type,
                        context.options.bufferAlignment);
}

FailureOr<Value> Drafter::convert(Operation *user, Value buffer,
                                  BaseMemRefType type) {
  if (isAlwaysCastable(cast<BaseMemRefType>(buffer.getType()), type))
    return buildCast(rewriter, buffer, type);
  if (!canAllocate(type))
    return user->emitOpError() << "needs a copy of type " << type
                               << ", but no allocation has that layout";
  Value converted = buildAllocLike(rewriter, user->getLoc(), buffer, type,
                                   context.options.bufferAlignment);
  copy(user->getLoc(), buffer, converted, CopyPurpose::Conversion);
  return converted;
}

void Drafter::copy(Location loc, Value source, Value target,
                   CopyPurpose purpose, std::optional<Hole> hole) {
  if (!undefined.contains(source))
    DraftCopy::build(rewriter, loc, source, target, purpose, hole);
}

Value Drafter::clone(Location loc, Value source, CopyPurpose purpose) {
  if (auto cast = source.getDefiningOp<memref::CastOp>();
      cast && !cast.getType().hasRank())
    return buildCast(rewriter, clone(loc, cast.getSource(), purpose),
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
  if (!mayChange && isDense(view.getType()))
    return view;
  Value buffer =
      clone(loc, view, mayChange ? CopyPurpose::Snapshot : CopyPurpose::Slice);
  if (isUndefined)
    undefined.insert(buffer);
  if (!mayChange)
    thawed[buffer] = view;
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
  Value variable = getGlobal(
      op.getLoc(), context.globals.lookup(op.getVariableAttr().getAttr()));
  return replace(op, freeze(op.getLoc(), variable, /*mayChange=*/true));
}

LogicalResult Drafter::rewrite(WriteOp op) {
  Location loc = op.getLoc();
  Value variable =
      getGlobal(loc, context.globals.lookup(op.getVariableAttr().getAttr()));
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
  // What it leaves unchanged is copied here, where that may yet be saved.
  if (OpOperand *updated = findUpdatedInput(op);
      updated && isTensor(updated->get()) && op->getNumResults() != 0) {
    updated->set(
        clone(op.getLoc(), bufferOf(updated->get()), CopyPurpose::Update));
    op.getOutputsMutable().assign(updated->get());
  }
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

//===----------------------------------------------------------------------===//
// Traversal
//===----------------------------------------------------------------------===//

LogicalResult Drafter::rewriteOp(Operation *op) {
  rewriter.setInsertionPoint(op);
  if (hasChannels(op))
    return rewriteStructured(op);
  if (lacksBufferForm(op))
    return rewriteUnknown(op);
  if (llvm::none_of(op->getOperands(), isTensor) &&
      llvm::none_of(op->getResults(), isTensor))
    return isa<KernelOp>(op) ? success() : rewriteForeign(op);
  if (getCalleeName(op))
    return context.summaries.lookupCallee(op)
               ? rewriteCall(cast<CallOpInterface>(op))
               : rewriteUnknown(op);
  if (isProbe(op)) {
    op->setOperand(0, bufferOf(op->getOperand(0)));
    return success();
  }
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<AfterOp, KernelOp, ReadOp, WriteOp, arith::SelectOp, linalg::PackOp,
            linalg::UnPackOp, tensor::DimOp, tensor::EmptyOp, ToBufferOp,
            ToTensorOp>([&](auto typed) { return rewrite(typed); })
      .Case([&](arith::ConstantOp constant) {
        memref::GlobalOp global = context.globals.getConstant(
            cast<ElementsAttr>(constant.getValue()),
            cast<MemRefType>(
                getDefaultBufferType(constant.getType(), context.options)),
            context.options.bufferAlignment, op);
        return replace(op, getGlobal(op->getLoc(), global));
      })
      .Default([&](auto) { return rewriteForeign(op); });
}

/// Rewrites all but the terminator, which is up to the op around.
LogicalResult Drafter::rewriteBlock(Block &block) {
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(llvm::drop_end(block)))) {
    if (isa<ToBufferOp, ToTensorOp>(op) && !userCasts.erase(op))
      continue;
    OperationName name = op->getName();
    Operation *before = op->getPrevNode(), *next = op->getNextNode();
    if (failed(rewriteOp(op)))
      return failure();
    for (Operation *made = before ? before->getNextNode() : &block.front();
         made != next; made = made->getNextNode())
      if (made->getName() != name &&
          (made->getNumResults() == 0 || isa<memref::LoadOp>(made)))
        notes.origins.insert_or_assign(made, name);
  }
  return success();
}

LogicalResult Drafter::rewriteRegions(Operation *op) {
  return success(llvm::all_of(op->getRegions(), [&](Region &region) {
    return region.empty() || succeeded(rewriteBlock(region.front()));
  }));
}

void Drafter::removeGlue() {
  function.walk([&](Operation *op) {
    if (auto glue = dyn_cast<ToBufferOp>(op);
        glue && !op->getDiscardableAttr(kKeptCast)) {
      rewriter.setInsertionPoint(op);
      rewriter.replaceOp(
          op, buildCast(rewriter, bufferOf(glue.getTensor()), glue.getType()));
    }
  });
  function.walk([&](Operation *op) {
    if (auto id = op->getDiscardableAttr(kProbe))
      notes.probes[cast<IntegerAttr>(id).getInt()] = {op->getOperand(0),
                                                      op->getParentOp()};
    if (!op->removeDiscardableAttr(kKeptCast) &&
        (isa<ToTensorOp>(op) || isProbe(op)))
      op->erase();
  });
}

/// Whether `op` is for the draft to rewrite, or to leave as it is.
static bool isBeyondInterface(Operation *op) {
  if (isa_and_present<ExgDialect>(op->getDialect()) || getCalleeName(op))
    return true;
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp())
    if (hasOpaqueRegions(op))
      return true;
  return false;
}

Drafter::Drafter(FunctionOpInterface function, const Boundary &boundary,
                 const DraftContext &context)
    : function(function), boundary(boundary), context(context),
      rewriter(function.getContext()) {
  foreignOptions.allowUnknownOps = true;
  foreignOptions.bufferAlignment = context.options.bufferAlignment;
  foreignOptions.defaultMemorySpaceFn = [&options =
                                             context.options](TensorType type) {
    return getDefaultBufferType(type, options).getMemorySpace();
  };
  foreignOptions.memCpyFn = [](OpBuilder &builder, Location loc, Value source,
                               Value target) {
    DraftCopy::build(builder, loc, source, target, CopyPurpose::Placement);
    return success();
  };
  foreignOptions.opFilter.denyOperation(isBeyondInterface);
}

FailureOr<DraftNotes> Drafter::run() {
  function.walk([&](Operation *op) {
    if (isa<ToBufferOp, ToTensorOp>(op))
      userCasts.insert(op);
    else if (isa<memref::AllocOp, ViewLikeOpInterface>(op) &&
             llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
      notes.userOps.insert(op);
  });
  rewriteArguments();
  if (failed(rewriteRegions(function)))
    return failure();
  rewriteResults();
  removeGlue();
  return std::move(notes);
}

FailureOr<DraftNotes> exg::draftBuffers(FunctionOpInterface function,
                                        const Boundary &boundary,
                                        const DraftContext &context) {
  return Drafter(function, boundary, context).run();
}
