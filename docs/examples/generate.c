// Answers a question with SmolLM2, in static memory. The library keeps the
// key/value cache in its variables. docs/guide/state.md shows how to compile
// the model and this program, and how to write the vocabulary.

#include "smollm2.h"

#include <stdio.h>
#include <string.h>

enum {
  kMaxNew = EXG_MAX_MAIN_DIM_SEQUENCE_LENGTH,
  kMaxLength = EXG_MAX_MAIN_DIM_TOTAL_SEQUENCE_LENGTH,
  kWords = EXG_MAX_MAIN_OUT_LOGITS_BYTES / sizeof(float) / kMaxNew,
  kEndOfTurn = 2
};

static _Alignas(EXG_ALIGNMENT) char arena[EXG_ARENA_BYTES_MAIN];
static _Alignas(EXG_ALIGNMENT) char variables[EXG_VARIABLES_BYTES];
static float logits[kMaxNew][kWords];
static int64_t tokens[kMaxLength + 1], mask[kMaxLength];
static const char *words[kWords];

/// The file has the text of each token, followed by a zero.
static int readWords(const char *path) {
  static char text[1 << 20];
  FILE *file = fopen(path, "rb");
  if (!file)
    return 0;
  const char *end = text + fread(text, 1, sizeof text - 1, file);
  fclose(file);
  int count = 0;
  for (char *word = text; word < end && count < kWords;
       word += strlen(word) + 1)
    words[count++] = word;
  return count == kWords;
}

/// Takes the longest token that fits each time, which is close to what the
/// model's own tokenizer does. Returns the new length.
static int64_t encode(const char *text, int64_t length) {
  while (*text && length < kMaxLength) {
    size_t longest = 0;
    for (int token = 0; token < kWords; ++token) {
      size_t size = strlen(words[token]);
      if (size > longest && strncmp(text, words[token], size) == 0) {
        longest = size;
        tokens[length] = token;
      }
    }
    length += longest != 0;
    text += longest ? longest : 1;
  }
  return length;
}

static int findLikeliest(const float *scores) {
  int best = 0;
  for (int token = 1; token < kWords; ++token)
    best = scores[token] > scores[best] ? token : best;
  return best;
}

int main(int argc, char **argv) {
  if (argc != 3 || !readWords(argv[1])) {
    fputs("usage: generate VOCABULARY QUESTION\n", stderr);
    return 1;
  }
  int64_t length = encode("<|im_start|>user\n", 0);
  length = encode(argv[2], length);
  length = encode("<|im_end|>\n<|im_start|>assistant\n", length);
  for (int i = 0; i < kMaxLength; ++i)
    mask[i] = 1;

  ExgContext context = {0};
  ExgStatus status = exg_init(&context, variables);
  for (int64_t seen = 0; status == ExgStatusValid && seen < kMaxLength;) {
    int64_t count = length - seen < kMaxNew ? length - seen : kMaxNew;
    status = exg_entry_main(&context, arena, variables, exg_constants, count,
                            seen + count, tokens + seen, mask, logits[0]);
    seen += count;
    if (status != ExgStatusValid || seen < length)
      continue;
    int next = findLikeliest(logits[count - 1]);
    if (next == kEndOfTurn)
      break;
    tokens[length++] = next;
    fputs(words[next], stdout);
    fflush(stdout);
  }
  puts(status == ExgStatusValid ? "" : context.failure);
  return (int)status;
}
