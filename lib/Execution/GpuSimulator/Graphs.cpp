//===- Graphs.cpp - The graphs of the simulated GPU -----------------------===//

#include "Execution/GpuSimulator/Graphs.h"

#include <atomic>

using namespace llvm;
using namespace mlir::exg::sim;

//===----------------------------------------------------------------------===//
// Graph
//===----------------------------------------------------------------------===//

CudaCondition Graph::createCondition() {
  static std::atomic<CudaCondition> last = 0;
  return *unusedConditions.insert(++last).first;
}

Expected<CudaGraphNode> Graph::add(ArrayRef<CudaGraphNode> dependencies,
                                   Node node) {
  auto getLast = [&] { return reinterpret_cast<CudaGraphNode>(&nodes.back()); };
  if (nodes.empty() ? !dependencies.empty()
                    : dependencies != ArrayRef(getLast()))
    return createStringError(
        "a node does not depend on just the one before it in its graph");
  nodes.push_back(std::move(node));
  return getLast();
}

Expected<CudaGraphNode> Graph::addKernel(ArrayRef<CudaGraphNode> dependencies,
                                         const CudaKernelParams &params) {
  Expected<KernelCall> call = KernelCall::create(params);
  if (!call)
    return call.takeError();
  return add(dependencies, std::move(*call));
}

Expected<CudaGraphNode>
Graph::addConditional(ArrayRef<CudaGraphNode> dependencies,
                      CudaConditionalParams &params) {
  if (params.nodeType != kCudaNodeTypeConditional ||
      params.type > kCudaConditionalWhile || params.numBodies != 1)
    return createStringError("the node is not a branch or loop of one body");
  if (!all_of(params.reservedBefore, std::logical_not()) ||
      !all_of(params.reservedAfter, std::logical_not()))
    return createStringError("reserved bytes are not zero");
  if (!unusedConditions.erase(params.condition))
    return createStringError(
        "a condition belongs to another graph, or to another node");

  auto body = std::make_unique<Graph>();
  body->isOwned = true;
  auto *handle = reinterpret_cast<CudaGraph>(body.get());
  Expected<CudaGraphNode> node =
      add(dependencies,
          Conditional{params.condition, params.type == kCudaConditionalWhile,
                      std::move(body), handle});
  if (node)
    params.bodies = &std::get<Conditional>(nodes.back()).bodyHandle;
  return node;
}

//===----------------------------------------------------------------------===//
// GraphInstance
//===----------------------------------------------------------------------===//

Error GraphInstance::flatten(const Graph &graph) {
  if (!graph.unusedConditions.empty())
    return createStringError("a condition has no node");
  for (const Graph::Node &node : graph.nodes) {
    if (const auto *call = std::get_if<KernelCall>(&node)) {
      kernelSteps[&node] = steps.size();
      steps.emplace_back(*call);
      continue;
    }
    const auto &conditional = std::get<Graph::Conditional>(node);
    size_t skip = steps.size();
    steps.emplace_back(Branch{conditional.condition, false, 0});
    if (Error error = flatten(*conditional.body))
      return error;
    if (conditional.isLoop)
      steps.emplace_back(Branch{conditional.condition, true, skip + 1});
    std::get<Branch>(steps[skip]).target = steps.size();
  }
  return Error::success();
}

Expected<std::unique_ptr<GraphInstance>> GraphInstance::create(Graph &graph) {
  if (graph.isBody())
    return createStringError("a body cannot be instantiated");
  auto instance = std::make_unique<GraphInstance>();
  if (Error error = instance->flatten(graph))
    return error;
  bool hasConditionals = instance->steps.size() > instance->kernelSteps.size();
  if (hasConditionals && !graph.lastInstance.expired())
    return createStringError(
        "a graph with conditional nodes can have only one instance");
  instance->source = graph.lifetime;
  graph.lastInstance = instance->lifetime;
  return instance;
}

Error GraphInstance::setKernel(CudaGraphNode node,
                               const CudaKernelParams &params) {
  auto step = kernelSteps.find(reinterpret_cast<Graph::Node *>(node));
  if (source.expired() || step == kernelSteps.end())
    return createStringError(
        "the node is no kernel of this graph, or has been destroyed");
  return KernelCall::create(params).moveInto(steps[step->second]);
}

Task GraphInstance::launch(Memory &memory, const PinnedMemory &pinned) const {
  return [&memory, &pinned, steps = steps, conditions = Conditions(),
          next = size_t{0}]() mutable -> Expected<bool> {
    if (steps.empty())
      return true;
    const auto &step = steps[next++];
    if (const auto *branch = std::get_if<Branch>(&step)) {
      auto condition = conditions.extract(branch->condition);
      if (!condition)
        return createStringError("no kernel has set the condition of a node");
      if (condition.mapped() == branch->when)
        next = branch->target;
    } else if (Error error = std::get<KernelCall>(step).run(memory, pinned,
                                                            &conditions)) {
      return error;
    }
    return next == steps.size();
  };
}
