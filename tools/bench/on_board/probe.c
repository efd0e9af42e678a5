// Measures each call of the bare-metal example, if linked into it with
// --wrap=exg_entry_main. Instructions are counted only on a Cortex-M, and are
// right only under QEMU's -icount shift=0, where time is instructions.

#include "exg-c/ABI.h"
#include "host.h"

// A call would disturb the painted stack.
#define INLINE __attribute__((always_inline)) static inline

enum { kPaint = 0x5aa5c33c, kPaintedWords = 16 << 10 };

#if __ARM_ARCH_PROFILE == 'M'
static volatile struct {
  uint32_t control, reload, current;
} *const sysTick = (void *)0xe000e010;
enum { kCountCycles = 5, kHasWrapped = 1 << 16, kMostTicks = 0xffffff };

INLINE void startClock(void) {
  sysTick->reload = kMostTicks;
  sysTick->current = 0;
  sysTick->control = kCountCycles;
}

INLINE int readClock(void) {
  int ticks = -sysTick->current & kMostTicks;
  return sysTick->control & kHasWrapped ? -1 : ticks;
}

/// Takes the rate of the clock from a loop of known length.
static int toInstructions(int ticks) {
  enum { kTrips = 1000000, kInstructionsPerTrip = 2 };
  int left = kTrips;
  startClock();
  __asm__ volatile("1: subs %0, #1; bne 1b" : "+l"(left)::"cc");
  return (int64_t)ticks * kTrips * kInstructionsPerTrip / readClock();
}
#else
INLINE void startClock(void) {}
INLINE int readClock(void) { return -1; }
static int toInstructions(int ticks) { return ticks; }
#endif

INLINE uint32_t *getStackPointer(void) {
  uint32_t *pointer;
#if defined(__arm__)
  __asm__ volatile("mov %0, sp" : "=r"(pointer));
#elif defined(__riscv)
  __asm__ volatile("mv %0, sp" : "=r"(pointer));
#else
  // In WebAssembly, that is the low end of the frame.
  pointer = __builtin_frame_address(0);
#endif
  return pointer;
}

typedef ExgStatus Entry(ExgContext *, void *, void *, const void *, void *,
                        void *);
Entry callModel __asm__("__real_exg_entry_main");
Entry measureCall __asm__("__wrap_exg_entry_main");

ExgStatus measureCall(ExgContext *context, void *arena, void *variables,
                      const void *constants, void *input, void *scores) {
  volatile uint32_t *top = getStackPointer(), *word = top;
  while (word > top - kPaintedWords)
    *--word = kPaint;

  startClock();
  ExgStatus status =
      callModel(context, arena, variables, constants, input, scores);
  int ticks = readClock();

  while (word < top && *word == kPaint)
    ++word;
  hostPrint("stack ");
  hostPrintNumber((int)((top - word) * sizeof *word));
  hostPrint(", instructions ");
  hostPrintNumber(toInstructions(ticks));
  hostPrint("\n");
  return status;
}
