//===- Graphs.c - Entries as calls of the driver --------------------------===//

#include "Runtime/Graphs.h"
#include "Runtime/ConditionKernel.h"
#include "Runtime/DeviceState.h"

#include <string.h>

/// Returns what the driver needs for a launch. It lasts until the next one is
/// described, which will do as the driver copies the values before it returns.
static CudaKernelParams describeLaunch(ExgDevice *device,
                                       const uint64_t *launch) {
  const ExgKernel *kernel = &device->code->kernels[launch[0]];
  device->parameters[0] = &device->mailbox;
  for (int64_t i = 1; i <= kernel->numArguments; ++i)
    device->parameters[i] = (void *)&launch[i];
  uint64_t blocks = (uint64_t)kernel->blocks;
  if (kernel->blocksParameter && launch[kernel->blocksParameter] < blocks)
    blocks = launch[kernel->blocksParameter];
  return (CudaKernelParams){.function = device->functions[launch[0]],
                            .grid = {blocks ? (unsigned)blocks : 1, 1, 1},
                            .block = {(unsigned)kernel->threads, 1, 1},
                            .sharedBytes = (unsigned)kernel->sharedBytes,
                            .parameters = device->parameters};
}

bool exgLaunchEach(ExgDevice *device, ExgEntries launches) {
  for (const uint64_t *launch = launches.begin; launch != launches.end;
       launch = getNext(device->code, launch)) {
    CudaKernelParams params = describeLaunch(device, launch);
    if (!EXG_CALL(device, cuLaunchKernel, params.function, params.grid[0], 1, 1,
                  params.block[0], 1, 1, params.sharedBytes, device->stream,
                  params.parameters, /*extra=*/NULL))
      return false;
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

/// A graph or a body that is being built.
typedef struct Chain {
  CudaGraph graph;
  /// Null while it is empty.
  CudaGraphNode last;
} Chain;

static bool addKernel(ExgDevice *device, Chain *chain,
                      CudaKernelParams params) {
  CudaGraphNode previous = chain->last;
  return EXG_CALL(device, cuGraphAddKernelNode, &chain->last, chain->graph,
                  previous ? &previous : NULL, previous ? 1 : 0, &params);
}

static bool loadConditionKernel(ExgDevice *device) {
  if (device->conditionKernel)
    return true;
  if (!device->conditionModule &&
      !exgLoadModule(device, &device->conditionModule, kExgConditionImage))
    return false;
  CudaFunction function = NULL;
  if (!EXG_CALL(device, cuModuleGetFunction, &function, device->conditionModule,
                kExgConditionKernelName))
    return false;
  device->conditionKernel = function;
  return true;
}

/// Adds the kernel that sets `condition` for the region of `open`.
static bool addTest(ExgDevice *device, Chain *chain, CudaCondition condition,
                    const uint64_t *open) {
  uint64_t word = open[1];
  // Pinned memory has the same address on the device, but is slow to read.
  CudaAddress stop =
      getKind(open) == kExgOpenCancellableWhile ? (uintptr_t)device->stop : 0;
  void *parameters[] = {&device->mailbox, &condition, &word, &stop};
  return addKernel(device, chain,
                   (CudaKernelParams){.function = device->conditionKernel,
                                      .grid = {1, 1, 1},
                                      .block = {1, 1, 1},
                                      .parameters = parameters});
}

/// Adds a conditional node after its test, and starts its body.
static bool addConditional(ExgDevice *device, Chain *chain,
                           CudaCondition condition, bool isLoop, Chain *body) {
  CudaConditionalParams params = {.nodeType = kCudaNodeTypeConditional,
                                  .condition = condition,
                                  .type = isLoop ? kCudaConditionalWhile
                                                 : kCudaConditionalIf,
                                  .numBodies = 1,
                                  .context = device->primaryContext};
  CudaGraphNode test = chain->last;
  if (!EXG_CALL(device, cuGraphAddNode, &chain->last, chain->graph, &test,
                /*edgeData=*/NULL, 1, &params))
    return false;
  *body = (Chain){.graph = params.bodies[0]};
  return true;
}

static bool addEntries(ExgDevice *device, Chain *chain, ExgEntries entries,
                       CudaGraphNode **nodes);

static bool addRegion(ExgDevice *device, Chain *chain, const uint64_t *open,
                      ExgEntries entries, CudaGraphNode **nodes) {
  bool isLoop = getKind(open) != kExgOpenIf;
  CudaCondition condition = 0;
  Chain body;
  return loadConditionKernel(device) &&
         EXG_CALL(device, cuGraphConditionalHandleCreate, &condition,
                  chain->graph, device->primaryContext, /*defaultValue=*/0,
                  /*flags=*/0) &&
         addTest(device, chain, condition, open) &&
         addConditional(device, chain, condition, isLoop, &body) &&
         addEntries(device, &body, entries, nodes) &&
         (!isLoop || addTest(device, &body, condition, open));
}

/// Stores the node of each launch at `*nodes`, which it advances.
static bool addEntries(ExgDevice *device, Chain *chain, ExgEntries entries,
                       CudaGraphNode **nodes) {
  for (const uint64_t *entry = entries.begin; entry != entries.end;
       entry = getNext(device->code, entry)) {
    if (isLaunch(entry)) {
      if (!addKernel(device, chain, describeLaunch(device, entry)))
        return false;
      *(*nodes)++ = chain->last;
      continue;
    }
    ExgEntries body = exgGetBody(device->code, entry);
    if (!addRegion(device, chain, entry, body, nodes))
      return false;
    entry = body.end;
  }
  return true;
}

bool exgBuildGraph(ExgDevice *device, ExgGraph *graph, ExgEntries entries) {
  Chain chain = {0};
  if (!EXG_CALL(device, cuGraphCreate, &chain.graph, /*flags=*/0))
    return false;
  graph->source = chain.graph;
  CudaGraphNode *nodes = graph->nodes;
  CudaGraphExec executable = NULL;
  if (!addEntries(device, &chain, entries, &nodes) ||
      !EXG_CALL(device, cuGraphInstantiateWithFlags, &executable, graph->source,
                /*flags=*/0))
    return false;
  graph->executable = executable;
  return true;
}

//===----------------------------------------------------------------------===//
// Patching and destroying
//===----------------------------------------------------------------------===//

bool exgPatchGraph(ExgDevice *device, const ExgGraph *graph,
                   const uint64_t *before, ExgEntries after) {
  const CudaGraphNode *node = graph->nodes;
  for (const uint64_t *entry = after.begin, *next; entry != after.end;
       entry = next) {
    next = getNext(device->code, entry);
    if (memcmp(entry, &before[entry - after.begin],
               (size_t)(next - entry) * sizeof *entry) != 0) {
      CudaKernelParams params = describeLaunch(device, entry);
      if (!EXG_CALL(device, cuGraphExecKernelNodeSetParams, graph->executable,
                    *node, &params))
        return false;
    }
    node += isLaunch(entry);
  }
  return true;
}

void exgDestroyGraph(ExgDevice *device, const ExgGraph *graph) {
  if (graph->executable)
    EXG_CALL(device, cuGraphExecDestroy, graph->executable);
  if (graph->source)
    EXG_CALL(device, cuGraphDestroy, graph->source);
}
