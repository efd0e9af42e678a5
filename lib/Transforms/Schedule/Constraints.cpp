//===- Constraints.cpp - What must run before what ------------------------===//
//
// Memory is divided into *resources* that cannot overlap: each allocation, each
// argument that the ABI keeps apart, and the *world*, which is all the rest.
// One walk over a block keeps, for each resource, the last op that changed it
// and the reads since. A read follows that change; a change follows those reads
// too. An op counts with all that its regions do.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Constraints.h"

#include "Analysis/Calls.h"
#include "Analysis/Structure.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::exg;

using Step = planning::OrderingProblem::Step;

/// Visits `root` and the ops in it that can refer to values outside it.
static void visitOps(Operation *root, function_ref<void(Operation *)> visit) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    visit(op);
    return op->hasTrait<OpTrait::IsIsolatedFromAbove>() ? WalkResult::skip()
                                                        : WalkResult::advance();
  });
}

bool Constraints::mayBeWrittenByCallee(OpOperand &operand) const {
  StringAttr name = getCalleeName(operand.getOwner());
  return !selfContained.contains(name) ||
         isMarkedWritten(symbols.lookup(name), operand.getOperandNumber());
}

Constraints::Resource Constraints::classify(const BufferAliases::Root &root,
                                            unsigned position) const {
  if (auto global = root.value.getDefiningOp<memref::GetGlobalOp>())
    return symbols.lookup<memref::GlobalOp>(global.getName()).getConstant()
               ? kConstant
               : kWorld;
  if (root.value.getDefiningOp<memref::AllocOp>())
    return root.escape ? kWorld : position;
  // The ABI keeps apart the arguments of a graph, unless both are only read.
  auto argument = dyn_cast<BlockArgument>(root.value);
  if (!argument || !isa<GraphOp>(argument.getOwner()->getParentOp()) ||
      root.escape)
    return kWorld;
  bool isWritten = llvm::any_of(root.accesses, [&](Operation *op) {
    return llvm::any_of(op->getOpOperands(), [&](OpOperand &operand) {
      return llvm::is_contained(buffers.getRootsOf(operand.get()), position) &&
             (isa<CallOpInterface>(op)
                  ? mayBeWrittenByCallee(operand)
                  : hasEffect<MemoryEffects::Write>(op, operand.get()));
    });
  });
  return !isWritten || isMarkedWritten(function, argument.getArgNumber())
             ? position
             : kWorld;
}

Constraints::Constraints(Operation *function, const BufferAliases &buffers,
                         const TensorAliases &tensors,
                         const SymbolTable &symbols,
                         const DenseSet<StringAttr> &selfContained, State state)
    : function(function), buffers(buffers), tensors(tensors), symbols(symbols),
      selfContained(selfContained), state(state) {
  bool hasUnmarkedWrite = false;
  for (auto [position, root] : llvm::enumerate(buffers.getRoots())) {
    resources.push_back({classify(root, position)});
    hasUnmarkedWrite |=
        isa<BlockArgument>(root.value) && resources.back().front() == kWorld;
  }
  auto graph = dyn_cast<GraphOp>(function);
  for (auto [list, root] : llvm::zip_equal(resources, buffers.getRoots())) {
    auto argument = dyn_cast<BlockArgument>(root.value);
    if (!graph || !argument || argument.getOwner() != graph.getBody())
      continue;
    // A graph that no bufferizer made may be called with any aliases.
    if (hasUnmarkedWrite)
      list = {kWorld};
    else if (auto sharers = graph.getArgAttrOfType<DenseI64ArrayAttr>(
                 argument.getArgNumber(), ExgDialect::kSharesAttrName))
      for (int64_t sharer : sharers.asArrayRef())
        llvm::append_range(list, buffers.getRootsOf(graph.getArgument(sharer)));
  }
  if (state == State::Free)
    separateVariables();
}

void Constraints::separateVariables() {
  DenseMap<Attribute, Resource> variables;
  for (auto [position, list, root] :
       llvm::enumerate(resources, buffers.getRoots()))
    if (auto global = root.value.getDefiningOp<memref::GetGlobalOp>();
        global && list.front() == kWorld && !root.escape)
      list = {
          variables.try_emplace(global.getNameAttr(), position).first->second,
          kWithinWorld};
}

void Constraints::visitRoots(Value buffer, bool isChanged,
                             Visitor visit) const {
  for (unsigned root : buffers.getRootsOf(buffer)) {
    for (Resource resource : resources[root]) {
      // Variables that are kept apart only read the world. So to meet their
      // writes, a buffer that may be one of them must count as changing it.
      if (state == State::Free && resource == kWorld)
        visit(kWorld, true);
      else if (resource == kWithinWorld)
        visit(kWorld, false);
      else
        visit(resource, isChanged);
    }
  }
}

void Constraints::visitBuffer(Value buffer, bool isChanged,
                              Visitor visit) const {
  visitRoots(buffer, isChanged, visit);
  // Outside graphs, an assertion may be what keeps an access in bounds.
  if (!isa<GraphOp>(function))
    visit(kWorld, false);
}

void Constraints::visitCall(Operation *op, Visitor visit) const {
  if (!selfContained.contains(getCalleeName(op)))
    visit(kWorld, true);
  for (OpOperand &operand : op->getOpOperands())
    if (isa<BaseMemRefType>(operand.get().getType()))
      visitBuffer(operand.get(), mayBeWrittenByCallee(operand), visit);
}

void Constraints::visitResources(Operation *op, Visitor visit) const {
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (isa<AfterOp>(op)) {
    for (OpOperand &operand : op->getOpOperands())
      visitRoots(operand.get(), operand.getOperandNumber() == 0, visit);
    return;
  }
  if (state == State::Free && (isa<RequireOp>(op) || isBarrier(op)))
    return;
  if (!interface && !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    return visitCall(op, visit);

  SmallVector<MemoryEffects::EffectInstance> effects;
  if (interface)
    interface.getEffects(effects);
  for (const MemoryEffects::EffectInstance &effect : effects) {
    bool isChange = !isa<MemoryEffects::Read>(effect.getEffect());
    if (!effect.getValue() || !isa<BaseMemRefType>(effect.getValue().getType()))
      visit(kWorld, isChange);
    else if (!isa<MemoryEffects::Allocate>(effect.getEffect()))
      visitBuffer(effect.getValue(), isChange, visit);
  }
  if (effects.empty() && op->getNumRegions() == 0 && !isSpeculatable(op) &&
      !isa<GraphOp>(function))
    visit(kWorld, false);
}

bool Constraints::isSelfContained() const {
  bool touchesWorld = false;
  for (Operation &top : function->getRegion(0).getOps())
    visitOps(&top, [&](Operation *op) {
      visitResources(op, [&](Resource resource, bool) {
        touchesWorld |= resource == kWorld;
      });
    });
  return !touchesWorld;
}

SmallVector<Step, 0> Constraints::getSteps(Block &block) const {
  SmallVector<Step, 0> steps;
  // Holds only the ops before the current one, so no step refers forward.
  DenseMap<Operation *, unsigned> ids;
  auto link = [&](SmallVectorImpl<unsigned> &list, Operation *op) {
    if (auto found = ids.find(op); found != ids.end())
      list.push_back(found->second);
  };
  struct History {
    Operation *change = nullptr;
    SmallVector<Operation *> reads;
  };
  DenseMap<Resource, History> histories;
  Operation *barrier = nullptr;

  for (Operation &top : block) {
    Step &step = steps.emplace_back();
    link(step.predecessors,
         isBarrier(&top) ? std::exchange(barrier, &top) : barrier);
    llvm::SmallMapVector<Resource, bool, 4> used;
    visitOps(&top, [&](Operation *op) {
      visitResources(op, [&](Resource resource, bool isChanged) {
        used[resource] |= isChanged;
      });
      auto after = dyn_cast<AfterOp>(op);
      for (OpOperand &operand : op->getOpOperands()) {
        Value value = operand.get();
        link(step.predecessors, value.getDefiningOp());
        auto ordered = value.getDefiningOp<AfterOp>();
        if ((ordered && ordered.getTied()) ||
            (after && after.getTied() && value != after.getValue()))
          link(step.tied, value.getDefiningOp());
        // A read that slipped behind an update would have to be moved back.
        if (!after && isa<TensorType>(value.getType()) &&
            !value.getDefiningOp<tensor::EmptyOp>() &&
            tensors.isOverwritten(operand))
          for (OpOperand *use : tensors.getUses(value))
            link(step.predecessors,
                 block.findAncestorOpInBlock(*use->getOwner()));
      }
    });
    for (auto [resource, isChanged] : used) {
      History &history = histories[resource];
      link(step.predecessors, history.change);
      if (!isChanged) {
        history.reads.push_back(&top);
        continue;
      }
      for (Operation *read : history.reads)
        link(step.predecessors, read);
      history = {&top, {}};
    }
    ids[&top] = steps.size() - 1;
  }
  return steps;
}
