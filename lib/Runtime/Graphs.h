/*===- Graphs.h - Entries as calls of the driver ------------------*- C -*-===*\
|*                                                                            *|
|* A graph is one chain of nodes. A region is a kernel that sets a condition, *|
|* and then a conditional node. The body of a loop ends in that kernel again. *|
|*                                                                            *|
|* The device's context must be current for all of these functions.           *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_RUNTIME_GRAPHS_H
#define EXG_RUNTIME_GRAPHS_H

#include "Runtime/Queue.h"

typedef struct ExgGraph {
  /// It is kept since its nodes name those of `executable`.
  CudaGraph source;
  CudaGraphExec executable;
  /// One for each launch. The owner of the graph provides the array.
  CudaGraphNode *nodes;
} ExgGraph;

#pragma GCC visibility push(hidden)

/// Launches kernels without a graph. There must be no region among them.
bool exgLaunchEach(struct ExgDevice *device, ExgEntries launches);

/// If this fails, `graph` is fit only to be destroyed. So it is for a patch.
bool exgBuildGraph(struct ExgDevice *device, ExgGraph *graph,
                   ExgEntries entries);

/// Gives the graph of `before` the arguments of `after`, which differs in
/// nothing else. Launches of the graph that are under way keep theirs.
bool exgPatchGraph(struct ExgDevice *device, const ExgGraph *graph,
                   const uint64_t *before, ExgEntries after);

/// The driver lets a graph that is under way finish.
void exgDestroyGraph(struct ExgDevice *device, const ExgGraph *graph);

#pragma GCC visibility pop

#endif // EXG_RUNTIME_GRAPHS_H
