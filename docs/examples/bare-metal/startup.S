// What a Cortex-M runs from reset to main, and its way to call the host.

  .syntax unified
  .thumb

  .section .vectors, "a"
  .word stackTop
  .word reset
  .word fault // NMI
  .word fault // HardFault, to which the other faults escalate

  .text
  .global reset
  .type reset, %function
reset:
  // Floating point and Helium are off until CPACR grants access.
  ldr r0, =0xe000ed88
  mov r1, #0xf << 20
  str r1, [r0]
  dsb
  isb

  ldr r0, =dataStart
  ldr r1, =dataInFlash
  ldr r2, =dataBytes
  bl memcpy
  ldr r0, =bssStart
  movs r1, #0
  ldr r2, =bssBytes
  bl memset

  bl main
  b hostExit

  .type fault, %function
fault:
  ldr r0, =faultMessage
  bl hostPrint
  movs r0, #99
  b hostExit

  .global semihost
  .type semihost, %function
semihost:
  bkpt 0xab
  bx lr

  .section .rodata
faultMessage:
  .asciz "the processor took a fault\n"
