/*===- Regions.h - Branches and loops that the device controls ----*- C -*-===*\
|*                                                                            *|
|* An outermost region is one graph, if the driver has conditional nodes.     *|
|* Otherwise the host walks it, and waits for the mailbox at each test.       *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_RUNTIME_REGIONS_H
#define EXG_RUNTIME_REGIONS_H

#include "Runtime/Queue.h"

#pragma GCC visibility push(hidden)

/// Submits an outermost region. The device's context must be current.
void exgSubmitRegion(ExgContext *context, ExgEntries region);

#pragma GCC visibility pop

#endif // EXG_RUNTIME_REGIONS_H
