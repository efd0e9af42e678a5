//===- Dependences.cpp - Which values depend on which ---------------------===//
//
// The function becomes a graph with a node for each value. An op adds one
// *junction*, a node without a value, from its operands to its results, so that
// the edges stay linear in number. A branch or loop instead links each value
// that it forwards to where that arrives, and its conditions and bounds to all
// that it steers. Every query is then a search of that graph.
//
//===----------------------------------------------------------------------===//

#include "exg/Analysis/Dependences.h"

#include "Analysis/Fingerprint.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

#include <deque>

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// Building the graph
//===----------------------------------------------------------------------===//

Dependences::Dependences(FunctionOpInterface graph)
    : inputs(graph.getArguments()) {
  addRegion(graph.getFunctionBody());
  for (Block &block : graph.getFunctionBody())
    if (block.mightHaveTerminator() &&
        block.back().hasTrait<OpTrait::ReturnLike>())
      llvm::append_range(outputs, block.back().getOperands());
}

unsigned Dependences::addNode(Value value) {
  if (value)
    ids[value] = nodes.size();
  nodes.push_back({value, {}, {}});
  return nodes.size() - 1;
}

void Dependences::addEdge(unsigned from, unsigned to) {
  // An op that uses a value twice is still one step of a chain.
  if (!nodes[from].successors.empty() && nodes[from].successors.back() == to)
    return;
  nodes[from].successors.push_back(to);
  nodes[to].predecessors.push_back(from);
}

void Dependences::addEdge(Value from, unsigned to) {
  if (auto found = ids.find(from); found != ids.end())
    addEdge(found->second, to);
}

void Dependences::addRegion(Region &region) {
  for (Block &block : region) {
    for (Value argument : block.getArguments())
      addNode(argument);
    for (Operation &op : block)
      isa<RegionBranchOpInterface>(op) ? addBranch(&op) : addOp(&op);
  }
}

void Dependences::addOp(Operation *op) {
  if (op->getNumResults() == 0)
    return;
  unsigned junction = addNode();
  for (OpOperand *use : getOuterUses(op))
    addEdge(use->get(), junction);
  for (Value result : op->getResults())
    addEdge(junction, addNode(result));
}

void Dependences::addBranch(Operation *op) {
  auto branch = cast<RegionBranchOpInterface>(op);
  RegionBranchSuccessorMapping forwarding;
  branch.getSuccessorOperandInputMapping(forwarding);

  // What is not forwarded steers: it decides whether and how often regions run.
  unsigned entry = addNode();
  for (Region &region : op->getRegions())
    addRegion(region);
  unsigned exit = addNode();
  for (Value result : op->getResults())
    addEdge(exit, addNode(result));
  addEdge(entry, exit);

  auto connect = [&](Operation *source, unsigned steering) {
    for (OpOperand &operand : source->getOpOperands()) {
      if (!forwarding.contains(&operand))
        addEdge(operand.get(), steering);
      for (Value target : forwarding.lookup(&operand))
        addEdge(operand.get(), ids.at(target));
    }
  };
  connect(op, entry);
  for (Region &region : op->getRegions()) {
    for (Value argument : region.getArguments())
      addEdge(entry, ids.at(argument));
    for (Block &block : region)
      if (block.mightHaveTerminator())
        connect(block.getTerminator(), exit);
  }
}

//===----------------------------------------------------------------------===//
// Walks
//===----------------------------------------------------------------------===//

llvm::BitVector Dependences::select(ValueRange values) const {
  llvm::BitVector selected(nodes.size());
  for (Value value : values)
    if (auto found = ids.find(value); found != ids.end())
      selected.set(found->second);
  return selected;
}

llvm::BitVector Dependences::reach(ValueRange from, Edges edges,
                                   ValueRange stops) const {
  llvm::BitVector reached = select(from), isStop = select(stops);
  SmallVector<unsigned> pending(reached.set_bits());
  while (!pending.empty()) {
    unsigned id = pending.pop_back_val();
    if (isStop[id])
      continue;
    for (unsigned next : nodes[id].*edges) {
      if (!reached[next])
        pending.push_back(next);
      reached.set(next);
    }
  }
  return reached;
}

SmallVector<Value>
Dependences::getValues(const llvm::BitVector &selected) const {
  SmallVector<Value> values;
  for (unsigned id : selected.set_bits())
    if (nodes[id].value)
      values.push_back(nodes[id].value);
  return values;
}

SmallVector<Value> Dependences::walkForward(ValueRange from,
                                            ValueRange stops) const {
  return getValues(reach(from, &Node::successors, stops));
}

SmallVector<Value> Dependences::walkBackward(ValueRange from,
                                             ValueRange stops) const {
  return getValues(reach(from, &Node::predecessors, stops));
}

bool Dependences::dependsOn(Value later, Value earlier) const {
  return reach(earlier, &Node::successors).anyCommon(select(later));
}

SmallVector<Value> Dependences::getValuesBetween(ValueRange from,
                                                 ValueRange to) const {
  return getValues(reach(from, &Node::successors) &=
                   reach(to, &Node::predecessors));
}

SmallVector<Value> Dependences::getInputsOf(ValueRange values) const {
  return getValues(reach(values, &Node::predecessors) &= select(inputs));
}

SmallVector<Value> Dependences::getOutputsOf(ValueRange values) const {
  return getValues(reach(values, &Node::successors) &= select(outputs));
}

//===----------------------------------------------------------------------===//
// Chains
//===----------------------------------------------------------------------===//

SmallVector<Value> Dependences::findShortestChain(Value from, Value to) const {
  if (!dependsOn(to, from))
    return {};
  // A breadth-first search from the end, in which a junction is no step.
  DenseMap<unsigned, unsigned> towardEnd = {{ids.at(to), ids.at(to)}};
  for (std::deque<unsigned> queue = {ids.at(to)};
       !towardEnd.contains(ids.at(from));) {
    unsigned id = queue.front();
    queue.pop_front();
    for (unsigned previous : nodes[id].predecessors)
      if (towardEnd.try_emplace(previous, id).second)
        nodes[previous].value ? queue.push_back(previous)
                              : queue.push_front(previous);
  }
  SmallVector<Value> chain = {from};
  for (unsigned id = ids.at(from); nodes[id].value != to;) {
    id = towardEnd.at(id);
    if (nodes[id].value)
      chain.push_back(nodes[id].value);
  }
  return chain;
}

Dependences::Chains::Chains(const Dependences &dependences, Value from,
                            Value to)
    : dependences(dependences), reachesGoal(dependences.select(to)) {
  if (reachesGoal.none())
    return;
  // Knowing where the goal can be reached from, the search meets no dead end.
  goal = reachesGoal.find_first();
  for (int id = *goal; id >= 0; id = reachesGoal.find_prev(id))
    for (unsigned previous : dependences.nodes[id].predecessors)
      if (previous < static_cast<unsigned>(id))
        reachesGoal.set(previous);
  if (reachesGoal.anyCommon(dependences.select(from)))
    path.emplace_back(dependences.ids.at(from), 0);
}

bool Dependences::Chains::advance() {
  if (std::exchange(hasStarted, true) && !path.empty())
    path.pop_back();
  while (!path.empty() && path.back().first != goal) {
    auto &[id, tried] = path.back();
    ArrayRef<unsigned> successors = dependences.nodes[id].successors;
    if (tried == successors.size())
      path.pop_back();
    else if (unsigned next = successors[tried++];
             next > id && reachesGoal[next])
      path.emplace_back(next, 0);
  }
  return !path.empty();
}

SmallVector<Value> Dependences::Chains::get() const {
  SmallVector<Value> chain;
  for (unsigned id : llvm::make_first_range(path))
    if (Value value = dependences.nodes[id].value)
      chain.push_back(value);
  return chain;
}
