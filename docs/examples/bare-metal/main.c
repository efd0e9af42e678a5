// Classifies each input that arrives, with an int8 model in static memory.
// docs/guide/microcontrollers.md shows how to build and run it.

#include "host.h"
#include "model.h"

// C has no empty arrays, and a size may be 0.
static _Alignas(EXG_ALIGNMENT) char arena[EXG_ARENA_BYTES_MAIN + 1];
static _Alignas(EXG_ALIGNMENT) char variables[EXG_VARIABLES_BYTES + 1];
// The Makefile takes these sizes from the report.
static int8_t input[INPUT_BYTES], scores[OUTPUT_BYTES];
static ExgContext context;

/// Returns how many bytes arrived before the stream ended.
static size_t readInput(void) {
  size_t size = 0, part = 1;
  for (; size < sizeof input && part != 0; size += part)
    part = hostRead(input + size, sizeof input - size);
  return size;
}

static void printScores(void) {
  int best = 0;
  for (int i = 1; i < OUTPUT_BYTES; ++i)
    if (scores[i] > scores[best])
      best = i;
  hostPrint("class ");
  hostPrintNumber(best);
  hostPrint(", scores");
  for (int i = 0; i < OUTPUT_BYTES; ++i) {
    hostPrint(" ");
    hostPrintNumber(scores[i]);
  }
  hostPrint("\n");
}

static int fail(const char *message) {
  hostPrint(message);
  hostPrint("\n");
  return 1;
}

int main(void) {
  if (exg_init(&context, variables))
    return fail(context.failure);
  for (size_t size; (size = readInput()) != 0; printScores()) {
    if (size < sizeof input)
      return fail("the last input is incomplete; send raw bytes, no header");
    if (exg_entry_main(&context, arena, variables, exg_constants, input,
                       scores))
      return fail(context.failure);
  }
  return 0;
}
