/*===- MockGpu.h - What runs kernels behind the mock driver -------*- C -*-===*\
|*                                                                            *|
|* Work is a program of words, which runs as soon as it is submitted. Only a  *|
|* long loop pauses, and goes on when the host asks about it.                 *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_TEST_INPUTS_MOCKGPU_H
#define EXG_TEST_INPUTS_MOCKGPU_H

#include "Runtime/ConditionKernel.h"
#include "Runtime/Launcher.h"

#include <stdbool.h>
#include <string.h>

enum { kMaxWords = 1 << 20, kMaxProgramWords = 1 << 15, kMaxConditions = 256 };

/// The test reads and writes this, and `Mock` there repeats the layout.
typedef struct Mock {
  const ExgDeviceCode *code;
  /// The first call that is named `failName`, or has the index `failAt`,
  /// returns `failWith`.
  const char *failName;
  int64_t failAt;
  int64_t failWith;
  int64_t failMalloc;
  int64_t numGpus;
  int64_t major;
  int64_t driverVersion;
  /// A function that `cuGetProcAddress` does not find.
  const char *missing;

  const char *failed;
  const char *misuse;
  int64_t resources;
  int64_t mallocs;
  int64_t contextDepth;
  /// Whether there is work that nobody has waited for.
  int64_t busy;
  int64_t downloadedBytes;
  int64_t numCalls;
  int64_t numWords;
} Mock;

extern Mock mock;
/// Each kernel that has run: its number, then its arguments.
extern uint64_t mockWords[kMaxWords];

/// A step is one of these or the number of another kernel, then its operands.
/// Those of a kernel are its parameters, so the mailbox is first.
enum {
  /// Stores its second argument in the word that its first one names.
  kStore = 0,
  /// Subtracts one from the word that its argument names.
  kCountDown = 5,
  kSetCondition = 16,
  /// These take a condition, and the distance to jump from their end.
  kSkipUnless,
  kRepeatIf,
};

typedef struct Program {
  size_t numWords;
  uint64_t words[kMaxProgramWords];
} Program;

static Program pending;
static size_t nextStep;
static bool conditions[kMaxConditions];

static void require(bool condition, const char *rule) {
  if (!condition && !mock.misuse)
    mock.misuse = rule;
}

static void *toPointer(CudaAddress address) {
  return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static size_t countStepWords(uint64_t kind) {
  if (kind < kSetCondition)
    return 2 + (size_t)mock.code->kernels[kind].numArguments;
  return kind == kSetCondition ? 5 : 3;
}

static void appendWords(Program *program, const uint64_t *words, size_t count) {
  bool fits = program->numWords + count <= kMaxProgramWords;
  require(fits, "submitted more than a driver takes without blocking");
  if (!fits)
    return;
  memcpy(&program->words[program->numWords], words, count * sizeof *words);
  program->numWords += count;
}

static void runKernel(const uint64_t *step) {
  uint64_t *mailbox = toPointer(step[1]);
  const uint64_t *arguments = &step[2];
  if (step[0] == kSetCondition) {
    const uint64_t *stop = toPointer(arguments[2]);
    if (mailbox[0] == 0 && stop && *stop)
      mailbox[0] = kExgCancelledMark;
    conditions[arguments[0]] = mailbox[0] == 0 && mailbox[arguments[1]] != 0;
    return;
  }
  if (step[0] == kStore)
    mailbox[arguments[0]] = arguments[1];
  if (step[0] == kCountDown)
    --mailbox[arguments[0]];
  mockWords[mock.numWords++] = step[0];
  for (size_t i = 2; i < countStepWords(step[0]); ++i)
    mockWords[mock.numWords++] = step[i];
}

/// Returns whether all work was done before loops had repeated that often.
static bool runPending(int repeats) {
  while (nextStep < pending.numWords && repeats > 0) {
    const uint64_t *step = &pending.words[nextStep];
    nextStep += countStepWords(step[0]);
    if (step[0] <= kSetCondition) {
      runKernel(step);
    } else if (step[0] == kSkipUnless && !conditions[step[1]]) {
      nextStep += step[2];
    } else if (step[0] == kRepeatIf && conditions[step[1]]) {
      nextStep -= step[2];
      --repeats;
    }
  }
  if (nextStep < pending.numWords)
    return false;
  nextStep = pending.numWords = 0;
  return true;
}

static bool makeProgress(void) { return runPending(/*repeats=*/10); }

static void submit(const uint64_t *words, size_t count) {
  mock.busy = true;
  appendWords(&pending, words, count);
  makeProgress();
}

static void finishWork(void) {
  require(runPending(/*repeats=*/10000), "waited for an endless loop");
  nextStep = pending.numWords = 0;
  mock.busy = false;
}

#endif // EXG_TEST_INPUTS_MOCKGPU_H
