// What docs/examples/embed.c uses of the header that exg-compile writes. Only
// clang-tidy reads this one.

#ifndef EXG_MODEL_H
#define EXG_MODEL_H

#include "exg-c/ABI.h"

#define EXG_ALIGNMENT 64
#define EXG_ARENA_BYTES_MAIN 64
#define EXG_MAX_MAIN_DIM_SEQUENCE_LENGTH 128
#define EXG_MAX_MAIN_OUT_LAST_HIDDEN_STATE_BYTES 196608

typedef struct {
  int64_t arena_bytes;
  int64_t out_last_hidden_state_shape[3];
} exg_sizes_main_t;

extern const char exg_constants[];
ExgStatus exg_init(ExgContext *context, void *variables);
ExgStatus exg_sizes_main(ExgContext *context, int64_t batch, int64_t length,
                         exg_sizes_main_t *sizes);
ExgStatus exg_entry_main(ExgContext *context, void *arena, void *variables,
                         const void *constants, int64_t batch, int64_t length,
                         const int64_t *tokens, const int64_t *mask,
                         const int64_t *segments, float *states);

#endif // EXG_MODEL_H
