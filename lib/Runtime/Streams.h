/*===- Streams.h - The order of work, and waiting for it ----------*- C -*-===*\
|*                                                                            *|
|* A call that returns without waiting leaves an event behind its kernels.    *|
|* Whatever must follow them waits for that event, and never for their stream:*|
|* the caller may have destroyed it, and the per-thread stream is another one *|
|* on each thread.                                                            *|
|*                                                                            *|
|* The device's context must be current for all of these functions.           *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_RUNTIME_STREAMS_H
#define EXG_RUNTIME_STREAMS_H

#include "Runtime/DeviceState.h"

#pragma GCC visibility push(hidden)

/// Starts a call or a copy: orders the stream behind what must come before.
bool exgJoinEarlierWork(ExgDevice *device);

/// Ends a call without waiting.
bool exgLeavePending(ExgDevice *device);

/// Waits for the calls that ended that way.
bool exgAwaitPendingCalls(ExgDevice *device);

/// Waits for the stream. Loops on the device that can be cancelled are stopped
/// if the call has failed or is cancelled, before or during the wait.
bool exgAwaitKernels(ExgContext *context);

/// Stops the cancellable loops of an earlier call that an error kept from
/// waiting for them.
bool exgStopAbandonedLoops(ExgDevice *device);

#pragma GCC visibility pop

#endif // EXG_RUNTIME_STREAMS_H
