// Reaches the standard streams of an emulator or a debugger.

#include "host.h"

#include <stdint.h>

enum { kOpen = 0x01, kWrite = 0x05, kRead = 0x06, kExitExtended = 0x20 };
enum { kReading = 0, kWriting = 4, kApplicationExit = 0x20026 };

/// Traps to the host. Defined by the startup code.
uintptr_t semihost(uintptr_t operation, const uintptr_t *arguments);

static uintptr_t openConsole(uintptr_t mode) {
  static const char name[] = ":tt";
  return semihost(kOpen, (uintptr_t[]){(uintptr_t)name, mode, sizeof name - 1});
}

size_t hostRead(void *buffer, size_t size) {
  static uintptr_t input;
  if (!input)
    input = openConsole(kReading);
  return size - semihost(kRead, (uintptr_t[]){input, (uintptr_t)buffer, size});
}

void hostPrint(const char *text) {
  static uintptr_t output;
  if (!output)
    output = openConsole(kWriting);
  size_t size = 0;
  while (text[size])
    ++size;
  semihost(kWrite, (uintptr_t[]){output, (uintptr_t)text, size});
}

void hostExit(int status) {
  semihost(kExitExtended, (uintptr_t[]){kApplicationExit, (uintptr_t)status});
}
