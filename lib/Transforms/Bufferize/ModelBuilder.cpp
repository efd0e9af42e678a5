//===- ModelBuilder.cpp - Reading a draft into a model --------------------===//
//
// A first walk finds the buffers and views, and takes out those that float. A
// second records each op's accesses: from the summary for a call, exactly for
// the ops that are known here, and otherwise from the op's memory effects. An
// op that declares none may read, write and keep all its operands.
//
//===----------------------------------------------------------------------===//

#include "Analysis/BufferAliases.h"
#include "Analysis/Structure.h"
#include "Transforms/Bufferize/Checks.h"
#include "Transforms/Bufferize/Model.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Interfaces/VectorInterfaces.h"

using namespace mlir;
using namespace mlir::exg;

using Use = Access::Kind;

/// Whether `op` gives a view that stays inside its first operand.
static bool isView(Operation *op) {
  return isa<memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
             memref::SubViewOp, memref::TransposeOp>(op);
}

/// Whether the regions of `op` run interleaved with its own accesses.
static bool isLeaf(Operation *op) {
  return hasOpaqueRegions(op) || (!isa<RegionBranchOpInterface>(op) &&
                                  llvm::any_of(op->getOperands(), isBuffer));
}

namespace mlir::exg {
class ModelBuilder {
public:
  ModelBuilder(Model &model, const Globals &globals)
      : model(model), globals(globals) {}

  void run();

private:
  View &addRoot(Value value, Buffer::Kind kind, Block *scope, bool isFloating);
  View &getVariable(memref::GlobalOp global);
  Buffer::Kind classify(BlockArgument argument) const;
  void addViews(Block &block, bool isInLeaf);
  void addView(Operation *op, bool isInLeaf);

  void addAccesses(Step &step, Operation *op);
  void addCall(Step &step, Operation *op, const Summary &summary);
  void addEffects(Step &step, Operation *op);
  void addTensorUses(Step &step, bufferization::ToTensorOp op);
  void useVariable(Step &step, View &variable, bool writes);
  Access &add(Step &step, OpOperand &operand, Use use,
              Layout layout = Layout::Any,
              const StridedRegion *region = nullptr);
  void touchWorld(Step &step, Use use) {
    model.addAccess(step, *model.world->root, nullptr, use);
  }

  Model &model;
  const Globals &globals;
  llvm::MapVector<Operation *, View *> globalViews;
};
} // namespace mlir::exg

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

View &ModelBuilder::addRoot(Value value, Buffer::Kind kind, Block *scope,
                            bool isFloating) {
  if (auto exclusive = model.notes.exclusive.find(value);
      kind == Buffer::Kind::Foreign && exclusive != model.notes.exclusive.end())
    kind = exclusive->second ? Buffer::Kind::Lasting : Buffer::Kind::Input;
  View &view = model.views.emplace_back(View{value});
  view.buffer = &model.buffers.emplace_back(Buffer{&view, kind, scope});
  view.isFloating = isFloating;
  (void)deriveView(view);
  model.viewOf[value] = &view;
  return view;
}

View &ModelBuilder::getVariable(memref::GlobalOp global) {
  View *&view = globalViews[global];
  if (!view) {
    OpBuilder builder(global.getContext());
    builder.setInsertionPointToEnd(&model.floating);
    view = &addRoot(
        memref::GetGlobalOp::create(builder, global.getLoc(), global.getType(),
                                    global.getSymNameAttr()),
        global.getConstant() ? Buffer::Kind::Constant : Buffer::Kind::Lasting,
        &model.function.front(), /*isFloating=*/true);
  }
  return *view;
}

Buffer::Kind ModelBuilder::classify(BlockArgument argument) const {
  using Role = Boundary::Argument::Role;
  if (argument.getOwner() != &model.function.front())
    return Buffer::Kind::Foreign;
  switch (model.boundary.arguments[argument.getArgNumber()].role) {
  case Role::Other:
    return Buffer::Kind::Foreign;
  case Role::ReadOnly:
    return Buffer::Kind::Input;
  case Role::Inferred:
    return Buffer::Kind::Parameter;
  case Role::Donated:
  case Role::Output:
    return Buffer::Kind::Donated;
  }
  llvm_unreachable("unknown role");
}

void ModelBuilder::addView(Operation *op, bool isInLeaf) {
  bool isOurs = !model.notes.userOps.contains(op);
  if (auto global = dyn_cast<memref::GetGlobalOp>(op)) {
    View &view = getVariable(globals.lookup(global.getNameAttr().getAttr()));
    model.viewOf[global] = &view;
    return op->moveBefore(&model.floating, model.floating.end());
  }
  View *view = nullptr;
  View *source = isView(op) ? model.findView(op->getOperand(0)) : nullptr;
  // The user's views of our buffers could not follow them when they move.
  if (source && (isOurs || source->getBuffer().kind >= Buffer::Kind::Lasting)) {
    view = &model.views.emplace_back(
        View{op->getResult(0), source->buffer, source});
    view->isFloating = isOurs;
    source->derived.push_back(view);
    source->getBuffer().isPinned |= !isOurs;
    (void)deriveView(*view);
    model.viewOf[view->value] = view;
  } else if (auto alloc = dyn_cast<memref::AllocOp>(op);
             alloc && isOurs && !isInLeaf &&
             alloc.getType().getLayout().isIdentity()) {
    view = &addRoot(alloc, Buffer::Kind::Local, op->getBlock(),
                    model.notes.floating.contains(op));
  } else if (auto adopted = dyn_cast<bufferization::ToBufferOp>(op);
             adopted && adopted.getReadOnly() && !isInLeaf) {
    addRoot(adopted, Buffer::Kind::Input, op->getBlock(), /*isFloating=*/false);
  } else {
    const Summary *summary = model.summaries.lookupCallee(op);
    for (OpResult result : op->getResults())
      if (isBuffer(result))
        addRoot(result,
                summary && summary->isNewResult.test(result.getResultNumber())
                    ? Buffer::Kind::Local
                    : Buffer::Kind::Foreign,
                op->getBlock(), /*isFloating=*/false);
    if (summary)
      for (auto [variable, writes] : summary->variables)
        getVariable(variable);
  }
  if (view && view->isFloating)
    op->moveBefore(&model.floating, model.floating.end());
}

void ModelBuilder::addViews(Block &block, bool isInLeaf) {
  for (BlockArgument argument : block.getArguments())
    if (isBuffer(argument))
      addRoot(argument, classify(argument), &block, /*isFloating=*/false);
  for (Operation &op : llvm::make_early_inc_range(block)) {
    addView(&op, isInLeaf);
    if (!op.hasTrait<OpTrait::IsIsolatedFromAbove>())
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          addViews(nested, isInLeaf || isLeaf(&op));
  }
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

Access &ModelBuilder::add(Step &step, OpOperand &operand, Use use,
                          Layout layout, const StridedRegion *region) {
  View &view = model.getView(operand.get());
  Block *&scope = view.getBuffer().scope;
  scope = getCommonBlock(scope, operand.getOwner()->getBlock());
  return model.addAccess(step, view, &operand, use, layout, region);
}

void ModelBuilder::useVariable(Step &step, View &variable, bool writes) {
  variable.getBuffer().isPinned = true;
  model.addAccess(step, variable, nullptr, Use::Read);
  if (writes)
    model.addAccess(step, variable, nullptr, Use::Write);
}

void ModelBuilder::addCall(Step &step, Operation *op, const Summary &summary) {
  using Kind = Summary::Argument::Kind;
  for (auto [operand, argument] :
       llvm::zip(op->getOpOperands(), summary.arguments)) {
    if (!isBuffer(operand.get()))
      continue;
    Layout layout = argument.layout;
    if (argument.kind == Kind::Output) {
      add(step, operand, Use::Overwrite, layout);
      continue;
    }
    bool isOpaque = argument.kind == Kind::Other;
    add(step, operand, argument.isRead || isOpaque ? Use::Read : Use::Shape,
        layout, argument.read ? &*argument.read : nullptr);
    if (argument.isModified || isOpaque)
      add(step, operand, Use::Write, layout,
          argument.modified ? &*argument.modified : nullptr);
    model.getView(operand.get()).getBuffer().escapes |=
        isOpaque || argument.escapes;
  }
  for (auto [variable, writes] : summary.variables)
    useVariable(step, getVariable(variable), writes);
  if (summary.hasEffects)
    touchWorld(step, Use::Write);
}

/// Adds the accesses of an op that is known only by its interfaces.
void ModelBuilder::addEffects(Step &step, Operation *op) {
  SmallVector<MemoryEffects::EffectInstance> effects;
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (interface)
    interface.getEffects(effects);
  bool isKnown =
      interface || op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
  if (!isKnown || llvm::any_of(effects, [](const auto &effect) {
        return !effect.getValue() || !isBuffer(effect.getValue());
      }))
    touchWorld(step, Use::Write);
  else if (effects.empty() && op->getNumRegions() == 0 && !isSpeculatable(op) &&
           !op->hasTrait<OpTrait::IsTerminator>())
    touchWorld(step, Use::Read);

  Layout layout =
      isa<VectorTransferOpInterface>(op) ? Layout::Any : Layout::Unchanged;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isBuffer(operand.get()))
      continue;
    bool reads = !isKnown, writes = !isKnown, frees = false;
    for (const MemoryEffects::EffectInstance &effect : effects) {
      if (effect.getValue() && effect.getValue() != operand.get())
        continue;
      reads |= isa<MemoryEffects::Read>(effect.getEffect());
      writes |= !isa<MemoryEffects::Read>(effect.getEffect());
      frees |= isa<MemoryEffects::Free>(effect.getEffect());
    }
    // An op that neither reads nor writes must want the address.
    Buffer &buffer = model.getView(operand.get()).getBuffer();
    if ((!reads && !writes) || frees || !isKnown ||
        llvm::any_of(op->getResults(), isBuffer))
      buffer.escapes = reads = true;
    if (reads)
      add(step, operand, Use::Read, layout);
    if (writes)
      add(step, operand, Use::Write, layout);
  }
}

/// The buffer is read where its tensor is, and wherever that may be passed on
/// to; see DraftUnknown.cpp.
void ModelBuilder::addTensorUses(Step &step, bufferization::ToTensorOp op) {
  View &view = *add(step, op.getBufferMutable(), Use::Read).view;
  if (op != step.op) {
    view.getBuffer().escapes = true;
    return;
  }
  auto readAt = [&](Operation *reader) {
    model.addAccess(model.timeline->getStep(reader), view, nullptr, Use::Read,
                    Layout::Any);
  };
  Operation *user = op->getBlock()->findAncestorOpInBlock(**op->user_begin());
  readAt(user);
  if (!mayPassTensorsOn(user))
    return;
  Operation *last = &op->getBlock()->back();
  readAt(last);
  view.getBuffer().escapes |=
      last->hasSuccessors() ||
      (mayPassTensorsOn(last) &&
       llvm::any_of(last->getOperandTypes(),
                    llvm::IsaPred<BaseMemRefType, TensorType>));
}

void ModelBuilder::addAccesses(Step &step, Operation *op) {
  MutableArrayRef<OpOperand> operands = op->getOpOperands();
  auto buffers = llvm::make_filter_range(
      operands, [](OpOperand &operand) { return isBuffer(operand.get()); });
  const Summary *summary = model.summaries.lookupCallee(op);
  if (isa<CallOpInterface>(op) && (!summary || summary->mayWriteAnyVariable)) {
    model.hasOpaqueCalls = true;
    for (auto [global, view] : globalViews)
      if (view->getBuffer().isVariable())
        useVariable(step, *view, /*writes=*/true);
  }

  if (summary) {
    addCall(step, op, *summary);
  } else if (isa<memref::CopyOp>(op)) {
    Access &read = add(step, operands[0], Use::Read);
    Access &write = add(step, operands[1], Use::Overwrite);
    std::optional<DraftCopy> draft = DraftCopy::get(op);
    if (!draft)
      return;
    Copy &copy = model.copies.emplace_back(
        Copy{*draft, draft->getPurpose(), &read, &write});
    if (op != step.op) {
      copy.obstacle = "it lies in the body of " + model.describe(step);
      return;
    }
    std::tie(read.twin, write.twin) = std::pair(&write, &read);
    model.copyOf[&step] = &copy;
  } else if (auto kernel = dyn_cast<KernelOp>(op)) {
    for (OpOperand &operand : buffers)
      add(step, operand,
          kernel.isDpsInit(&operand) ? Use::Overwrite : Use::Read);
  } else if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    for (OpOperand &operand : buffers) {
      bool reads = structured.payloadUsesValueFromOperand(&operand);
      add(step, operand, reads ? Use::Read : Use::Shape);
      if (!structured.isDpsInit(&operand))
        continue;
      bool fills = structured.getMatchingIndexingMap(&operand).isPermutation();
      add(step, operand, fills && !reads ? Use::Overwrite : Use::Write);
    }
  } else if (isa<memref::LoadOp, memref::DimOp>(op)) {
    add(step, operands[0], isa<memref::LoadOp>(op) ? Use::Read : Use::Shape);
  } else if (isa<memref::StoreOp>(op) && !isBuffer(op->getOperand(0))) {
    add(step, operands[1], Use::Overwrite);
  } else if (auto tensor = dyn_cast<bufferization::ToTensorOp>(op)) {
    addTensorUses(step, tensor);
  } else if (isa<AfterOp>(op)) {
    for (OpOperand &operand : buffers)
      add(step, operand,
          &operand == operands.begin() ? Use::Release : Use::Await);
  } else if (op == model.function.front().getTerminator()) {
    for (OpOperand &operand : buffers) {
      bool isOurs =
          model.boundary.results[operand.getOperandNumber()].type != nullptr;
      Buffer &buffer = add(step, operand, Use::Read).view->getBuffer();
      (isOurs ? buffer.isReturned : buffer.escapes) = true;
    }
  } else if (isView(op) && model.getView(op->getResult(0)).source) {
    add(step, operands[0], Use::Shape, Layout::Unchanged);
  } else {
    addEffects(step, op);
  }
}

void ModelBuilder::run() {
  Block &body = model.function.front();
  addViews(body, /*isInLeaf=*/false);
  View &everything = model.views.emplace_back(View{nullptr, model.world.get()});
  model.world->root = &everything;

  Timeline &timeline = model.timeline.emplace(model.function, isLeaf);
  for (Operation &top : body) {
    top.walk<WalkOrder::PreOrder>([&](Operation *op) {
      addAccesses(timeline.getStep(op), op);
      if (isBarrier(op))
        model.barriers[op->getBlock()].push_back(op);
      if (!model.barriers.empty() && llvm::any_of(op->getOperands(), isBuffer))
        touchWorld(timeline.getStep(op), Use::Read);
      return op->hasTrait<OpTrait::IsIsolatedFromAbove>()
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });
  }
  for (Buffer &buffer : model.buffers)
    if (buffer.isExposed())
      model.expose(buffer);
}

Model::Model(FunctionOpInterface function, const Boundary &boundary,
             const DraftNotes &notes, const Summaries &summaries,
             const Globals &globals)
    : function(function), boundary(boundary), notes(notes),
      summaries(summaries) {
  ModelBuilder(*this, globals).run();
}
