// Starts a Cortex-M, and leaves the rest to newlib.

  .syntax unified
  .thumb
  .section .vectors, "ax"
  .word 0x20001000
  .word reset

  .type reset, %function
reset:
  // Floating point and Helium are off until CPACR grants access.
  ldr r0, =0xe000ed88
  mov r1, #0xf << 20
  str r1, [r0]
  isb
  ldr pc, =_start

  // The heap follows the program. Newlib's own must also lie below the stack,
  // which QEMU may put into another memory.
  .text
  .global _sbrk
  .type _sbrk, %function
_sbrk:
  ldr r1, =heapEnd
  ldr r2, [r1]
  add r0, r2
  str r0, [r1]
  mov r0, r2
  bx lr

  .data
  .balign 4
heapEnd:
  .word end
