// What docs/examples/generate.c uses of the header that exg-compile writes.
// Only clang-tidy reads this one.

#ifndef EXG_SMOLLM2_H
#define EXG_SMOLLM2_H

#include "exg-c/ABI.h"

#define EXG_ALIGNMENT 64
#define EXG_VARIABLES_BYTES 64
#define EXG_ARENA_BYTES_MAIN 64
#define EXG_MAX_MAIN_DIM_SEQUENCE_LENGTH 64
#define EXG_MAX_MAIN_DIM_TOTAL_SEQUENCE_LENGTH 512
#define EXG_MAX_MAIN_OUT_LOGITS_BYTES 12582912

extern const char exg_constants[];
ExgStatus exg_init(ExgContext *context, void *variables);
ExgStatus exg_entry_main(ExgContext *context, void *arena, void *variables,
                         const void *constants, int64_t length, int64_t total,
                         const int64_t *tokens, const int64_t *mask,
                         float *logits);

#endif // EXG_SMOLLM2_H
