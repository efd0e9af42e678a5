// Embeds three sentences of different lengths with MiniLM, in static memory.
// docs/guide/deploying.md shows how to compile the model and this program.

#include "minilm.h"

#include <stdio.h>

enum { kMaxLength = EXG_MAX_MAIN_DIM_SEQUENCE_LENGTH };

static _Alignas(EXG_ALIGNMENT) char arena[EXG_ARENA_BYTES_MAIN];
static float states[EXG_MAX_MAIN_OUT_LAST_HIDDEN_STATE_BYTES / sizeof(float)];
static int64_t mask[kMaxLength], segments[kMaxLength];

// Tokens of BERT's vocabulary. Each sentence ends with a 0.
static const int64_t sentences[][16] = {
    {101, 7592, 102},
    {101, 1996, 4937, 2938, 2006, 1996, 13523, 102},
    {101, 1996, 4248, 2829, 4419, 14523, 2058, 1996, 13971, 3899, 1012, 102}};

/// Prints the first numbers of the mean of the tokens' states.
static ExgStatus embed(ExgContext *context, const int64_t *tokens) {
  int64_t length = 0;
  for (; tokens[length] != 0; ++length)
    mask[length] = 1;

  exg_sizes_main_t sizes;
  ExgStatus status = exg_sizes_main(context, 1, length, &sizes);
  if (status == ExgStatusValid)
    status = exg_entry_main(context, arena, NULL, exg_constants, 1, length,
                            tokens, mask, segments, states);
  if (status != ExgStatusValid)
    return status;

  int64_t width = sizes.out_last_hidden_state_shape[2];
  printf("%2d tokens:", (int)length);
  for (int64_t feature = 0; feature < 4; ++feature) {
    double sum = 0;
    for (int64_t token = 0; token < length; ++token)
      sum += states[token * width + feature];
    printf(" %.4f", sum / (double)length);
  }
  printf("\n");
  return status;
}

int main(void) {
  ExgContext context = {0};
  ExgStatus status = exg_init(&context, NULL);
  for (int i = 0; i < 3 && status == ExgStatusValid; ++i)
    status = embed(&context, sentences[i]);
  if (status != ExgStatusValid)
    printf("%s\n", context.failure);
  return (int)status;
}
