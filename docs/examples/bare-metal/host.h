// The program's input and output. On a device, a sensor and a serial port take
// their place.

#ifndef HOST_H
#define HOST_H

#include <stddef.h>

/// Returns how many bytes it read, which is 0 only at the end of the input.
size_t hostRead(void *buffer, size_t size);
void hostPrint(const char *text);
void hostExit(int status);

/// Formats by hand, since printf is larger than the code of a small model.
static inline void hostPrintNumber(int number) {
  char text[12], *first = text + sizeof text;
  *--first = 0;
  unsigned rest = number < 0 ? -(unsigned)number : (unsigned)number;
  do
    *--first = (char)('0' + rest % 10);
  while (rest /= 10);
  if (number < 0)
    *--first = '-';
  hostPrint(first);
}

#endif // HOST_H
