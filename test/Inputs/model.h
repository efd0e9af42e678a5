// What docs/examples/bare-metal/main.c uses of the header that exg-compile
// writes, and of its Makefile. Only clang-tidy reads this one.

#ifndef EXG_MODEL_H
#define EXG_MODEL_H

#include "exg-c/ABI.h"

#define EXG_ALIGNMENT 64
#define EXG_ARENA_BYTES_MAIN 4096
#define EXG_VARIABLES_BYTES 0
#define INPUT_BYTES 1024
#define OUTPUT_BYTES 2

extern const char exg_constants[];
ExgStatus exg_init(ExgContext *context, void *variables);
ExgStatus exg_entry_main(ExgContext *context, void *arena, void *variables,
                         const void *constants, const int8_t *input,
                         int8_t *scores);

#endif // EXG_MODEL_H
