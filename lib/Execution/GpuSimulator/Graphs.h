//===- Graphs.h - The graphs of the simulated GPU ---------------*- C++ -*-===//
//
// To show the launcher's mistakes, the rules are stricter than CUDA's in two
// ways: each node must depend on the one before it, and a kernel must set a
// condition anew before each test.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_GRAPHS_H
#define EXG_EXECUTION_GPUSIMULATOR_GRAPHS_H

#include "Execution/GpuSimulator/Calls.h"
#include "Execution/GpuSimulator/Streams.h"

#include <set>

namespace mlir::exg::sim {

class Graph {
public:
  struct Conditional {
    CudaCondition condition;
    bool isLoop;
    std::unique_ptr<Graph> body;
    /// What `CudaConditionalParams::bodies` points to.
    CudaGraph bodyHandle;
  };
  using Node = std::variant<KernelCall, Conditional>;

  /// Returns a condition that one node of this graph must then take.
  CudaCondition createCondition();
  llvm::Expected<CudaGraphNode>
  addKernel(llvm::ArrayRef<CudaGraphNode> dependencies,
            const CudaKernelParams &params);
  llvm::Expected<CudaGraphNode>
  addConditional(llvm::ArrayRef<CudaGraphNode> dependencies,
                 CudaConditionalParams &params);

  /// A body belongs to its node, and cannot be instantiated or destroyed.
  bool isBody() const { return isOwned; }

private:
  friend class GraphInstance;

  llvm::Expected<CudaGraphNode> add(llvm::ArrayRef<CudaGraphNode> dependencies,
                                    Node node);

  /// The handle of a node is its address.
  std::deque<Node> nodes;
  std::set<CudaCondition> unusedConditions;
  bool isOwned = false;
  Lifetime lifetime = std::make_shared<std::monostate>();
  Lifetime::weak_type lastInstance;
};

/// A graph that can be launched, flattened into steps.
class GraphInstance {
public:
  static llvm::Expected<std::unique_ptr<GraphInstance>> create(Graph &graph);

  llvm::Error setKernel(CudaGraphNode node, const CudaKernelParams &params);

  /// Returns one run, which later changes do not affect. Each part of it is one
  /// step, so the host can poll an endless loop.
  Task launch(Memory &memory, const PinnedMemory &pinned) const;

private:
  /// Goes to `target` if the condition has the value `when`.
  struct Branch {
    CudaCondition condition;
    bool when;
    size_t target;
  };

  llvm::Error flatten(const Graph &graph);

  std::vector<std::variant<KernelCall, Branch>> steps;
  llvm::DenseMap<const Graph::Node *, size_t> kernelSteps;
  Lifetime::weak_type source;
  Lifetime lifetime = std::make_shared<std::monostate>();
};

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_GRAPHS_H
