/*===- ABI.h - How to call compiled code --------------------------*- C -*-===*\
|*                                                                            *|
|* The entry point @NAME is compiled to                                       *|
|*                                                                            *|
|*   int32_t exg_entry_NAME(ExgContext *context, void *arena,                 *|
|*                          void *variables, const void *constants,           *|
|*                          const void *input0, ..., void *output0, ...);     *|
|*                                                                            *|
|* which returns an ExgStatus. The caller owns all memory, and no two buffers *|
|* may overlap unless both are inputs that are not donated.                   *|
|* See docs/reference/abi.md.                                                 *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_C_ABI_H
#define EXG_C_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ExgStatus {
  ExgStatusValid = 0,
  /// The call was refused, and nothing was computed; or the GPU failed.
  ExgStatusError = 1,
  /// A run-time condition failed. The outputs are unspecified. If a variable
  /// had already been written, calls are refused until the next init.
  ExgStatusUnpredictable = 2,
  /// `isCancelled` stopped the call, with the same consequences.
  ExgStatusCancelled = 3,
  /// A size that depends on data exceeded a capacity, with the same
  /// consequences. The context says which, and how much it needs.
  ExgStatusOutgrown = 4,
} ExgStatus;

typedef void (*ExgTask)(void *closure, int64_t index);

/// What one call needs besides memory. Concurrent calls need one each.
typedef struct ExgContext {
  /// Runs `task(closure, i)` for each i in [0, count), in any order or at
  /// once, and returns when all are done. Code compiled for one thread never
  /// calls it.
  void (*parallelFor)(void *pool, ExgTask task, void *closure, int64_t count);
  /// Passed to `parallelFor`.
  void *pool;
  /// Set by each call: null if it was valid, or else the place and cause of
  /// the failure. It lasts until the next call.
  const char *failure;
  /// Set by `exgDeviceOpen`. Only code compiled for a GPU uses it.
  struct ExgDevice *device;
  /// Unless it is null, a long call asks this now and then, from any of its
  /// threads, and stops once the answer is not zero.
  int32_t (*isCancelled)(void *cancelData);
  /// Passed to `isCancelled`.
  void *cancelData;
  /// Set by a call that ends as outgrown: the name of the capacity, and the
  /// size that did not fit. Later in the call, it might have needed more.
  const char *outgrown;
  int64_t needed;
  /// Holds a failure that names numbers, such as an extent that is refused.
  char message[384];
} ExgContext;

#ifdef __cplusplus
}
#endif

#endif // EXG_C_ABI_H
