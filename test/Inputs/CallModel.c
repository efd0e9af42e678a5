/*===- CallModel.c - A program that embeds a compiled model ---------------===*\
|*                                                                            *|
|* Usage: PROGRAM CALLERS none|loop|spawn|bundled [WEIGHTS]                   *|
|*                                                                            *|
|* Reads the inputs from stdin. The callers run at once, each on memory of    *|
|* its own, and their outputs go to stdout. The exit status is the model's.   *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#include "exg-c/ThreadPool.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { kMaxBuffers = 32, kMaxThreads = 8, kCalls = 2, kBroken = 70 };

// The test generates these, from the model's header. Inputs come first.
extern const size_t alignment, arenaBytes, variablesBytes, constantsBytes;
extern const size_t numInputs, numBuffers, bufferBytes[];
extern const void *const embeddedConstants;
ExgStatus initModel(ExgContext *context, void *variables);
ExgStatus callModel(ExgContext *context, void *arena, void *variables,
                    const void *constants, void **buffers);

// Only some programs link these.
__attribute__((weak)) extern _Atomic long numAllocations;
#pragma weak exgThreadPoolStart
#pragma weak exgThreadPoolStop

typedef struct Caller {
  pthread_t thread;
  ExgContext context;
  void *arena, *variables, *buffers[kMaxBuffers];
  ExgStatus status;
} Caller;

typedef struct Job {
  pthread_t thread;
  ExgTask task;
  void *closure;
  int64_t index;
} Job;

static const void *constants;
static pthread_barrier_t barrier;
static _Atomic long numTasks;

static void require(int condition, const char *what) {
  if (condition)
    return;
  fprintf(stderr, "cannot %s\n", what);
  exit(kBroken);
}

/// Filled with NaNs, so that a read of what was never written shows.
static void *allocate(size_t bytes) {
  void *memory = NULL;
  if (bytes == 0)
    return NULL;
  require(posix_memalign(&memory, alignment, bytes) == 0, "allocate");
  return memset(memory, 0xff, bytes);
}

static void loopBackwards(void *pool, ExgTask task, void *closure,
                          int64_t count) {
  (void)pool;
  numTasks += count;
  while (count-- > 0)
    task(closure, count);
}

static void *runJob(void *argument) {
  Job *job = argument;
  job->task(job->closure, job->index);
  return NULL;
}

/// Unlike the bundled pool, this synchronizes in a way that Helgrind knows.
static void spawnThreads(void *pool, ExgTask task, void *closure,
                         int64_t count) {
  (void)pool;
  Job jobs[kMaxThreads];
  require(count <= kMaxThreads, "run so many tasks");
  numTasks += count;
  for (int64_t i = 0; i < count; ++i) {
    jobs[i] = (Job){.task = task, .closure = closure, .index = i};
    require(pthread_create(&jobs[i].thread, NULL, runJob, &jobs[i]) == 0,
            "start a task");
  }
  for (int64_t i = 0; i < count; ++i)
    pthread_join(jobs[i].thread, NULL);
}

/// Between two waits, the main thread counts allocations while none is made.
static void waitTwice(void) {
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
}

static long countAllocations(void) {
  pthread_barrier_wait(&barrier);
  long count = &numAllocations ? numAllocations : 0;
  pthread_barrier_wait(&barrier);
  return count;
}

static void *runCaller(void *argument) {
  Caller *caller = argument;
  waitTwice();
  caller->status = initModel(&caller->context, caller->variables);
  for (int call = 0; call < kCalls && caller->status == ExgStatusValid; ++call)
    caller->status = callModel(&caller->context, caller->arena,
                               caller->variables, constants, caller->buffers);
  waitTwice();
  return NULL;
}

static const void *mapWeights(const char *path) {
  void *weights = mmap(NULL, constantsBytes, PROT_READ, MAP_PRIVATE,
                       open(path, O_RDONLY), 0);
  require(weights != MAP_FAILED, "map the weights");
  return weights;
}

static void start(Caller *caller, void **inputs, const char *parallelFor) {
  if (strcmp(parallelFor, "loop") == 0)
    caller->context.parallelFor = loopBackwards;
  else if (strcmp(parallelFor, "spawn") == 0)
    caller->context.parallelFor = spawnThreads;
  else if (strcmp(parallelFor, "bundled") == 0)
    exgThreadPoolStart(&caller->context, 3);
  caller->arena = allocate(arenaBytes);
  caller->variables = allocate(variablesBytes);
  for (size_t i = 0; i < numBuffers; ++i)
    caller->buffers[i] = i < numInputs ? inputs[i] : allocate(bufferBytes[i]);
  require(pthread_create(&caller->thread, NULL, runCaller, caller) == 0,
          "start a caller");
}

static ExgStatus finish(Caller *caller) {
  pthread_join(caller->thread, NULL);
  if (caller->context.pool)
    exgThreadPoolStop(&caller->context);
  if (caller->status != ExgStatusValid)
    fprintf(stderr, "failure: %s\n", caller->context.failure);
  for (size_t i = numInputs; i < numBuffers; ++i)
    if (bufferBytes[i] != 0)
      fwrite(caller->buffers[i], 1, bufferBytes[i], stdout);
  return caller->status;
}

int main(int argc, char **argv) {
  static Caller callers[kMaxThreads];
  static void *inputs[kMaxBuffers];
  require(argc >= 3 && numBuffers <= kMaxBuffers, "take these arguments");
  long numCallers = strtol(argv[1], NULL, 10);
  require(numCallers <= kMaxThreads, "run so many callers");
  constants = argc > 3 ? mapWeights(argv[3]) : embeddedConstants;
  for (size_t i = 0; i < numInputs; ++i) {
    inputs[i] = allocate(bufferBytes[i]);
    require(!inputs[i] || fread(inputs[i], bufferBytes[i], 1, stdin) == 1,
            "read an input");
  }

  pthread_barrier_init(&barrier, NULL, numCallers + 1);
  for (long i = 0; i < numCallers; ++i)
    start(&callers[i], inputs, argv[2]);
  long before = countAllocations(), after = countAllocations();
  int status = ExgStatusValid;
  for (long i = 0; i < numCallers; ++i)
    status |= finish(&callers[i]);
  fprintf(stderr, "allocations_before=%ld allocations=%ld tasks=%ld\n", before,
          after - before, (long)numTasks);
  return status;
}
