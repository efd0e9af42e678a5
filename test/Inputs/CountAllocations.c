/*===- CountAllocations.c - Counts the allocations of a whole process -----===*\
|*                                                                            *|
|* Linked into a program, these take the place of glibc's functions, for its  *|
|* shared libraries too.                                                      *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *libcMalloc(size_t) __asm__("__libc_malloc");
void *libcCalloc(size_t, size_t) __asm__("__libc_calloc");
void *libcRealloc(void *, size_t) __asm__("__libc_realloc");
void *libcMemalign(size_t, size_t) __asm__("__libc_memalign");

_Atomic long numAllocations;

static void *count(void *memory) {
  ++numAllocations;
  return memory;
}

void *malloc(size_t bytes) { return count(libcMalloc(bytes)); }

void *calloc(size_t elements, size_t bytes) {
  return count(libcCalloc(elements, bytes));
}

void *realloc(void *memory, size_t bytes) {
  return count(libcRealloc(memory, bytes));
}

void *aligned_alloc(size_t alignment, size_t bytes) {
  return count(libcMemalign(alignment, bytes));
}

int posix_memalign(void **memory, size_t alignment, size_t bytes) {
  *memory = aligned_alloc(alignment, bytes);
  return *memory ? 0 : ENOMEM;
}

void *mmap(void *address, size_t bytes, int protection, int flags, int file,
           off_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return count((void *)syscall(SYS_mmap, address, bytes, (long)protection,
                               (long)flags, (long)file, offset));
}
