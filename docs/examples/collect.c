// Calls collect.mlir, and enlarges its capacity until the result fits.

#include "collect.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const int64_t start = 27;
  ExgContext context = {0};
  ExgStatus status = ExgStatusOutgrown;
  for (int64_t steps = 32; status == ExgStatusOutgrown;
       steps = 2 * context.needed) {
    exg_sizes_main_t sizes;
    status = exg_sizes_main(&context, steps, &sizes);
    if (status != ExgStatusValid)
      break;
    void *arena = aligned_alloc(EXG_ALIGNMENT, sizes.arena_bytes);
    int64_t *path = calloc(sizes.out_path_elements, sizeof(int64_t));
    int64_t shape[1];
    status = exg_entry_main(&context, arena, NULL, exg_constants, steps, &start,
                            path, shape);
    if (status == ExgStatusOutgrown)
      printf("%s needs %" PRId64 "\n", context.outgrown, context.needed);
    if (status == ExgStatusValid)
      printf("%" PRId64 " numbers, the last %" PRId64 "\n", shape[0],
             path[shape[0] - 1]);
    free(path);
    free(arena);
  }
  if (status != ExgStatusValid)
    puts(context.failure);
  return status;
}
