// What docs/examples/collect.c uses of the header that exg-compile writes. Only
// clang-tidy reads this one.

#ifndef EXG_COLLECT_H
#define EXG_COLLECT_H

#include "exg-c/ABI.h"

#define EXG_ALIGNMENT 64

typedef struct {
  int64_t arena_bytes;
  int64_t out_path_elements;
} exg_sizes_main_t;

extern const char exg_constants[];
ExgStatus exg_sizes_main(ExgContext *context, int64_t steps,
                         exg_sizes_main_t *sizes);
ExgStatus exg_entry_main(ExgContext *context, void *arena, void *variables,
                         const void *constants, int64_t steps,
                         const int64_t *start, int64_t *path, int64_t *shape);

#endif // EXG_COLLECT_H
