// What docs/examples/bare-metal/startup.S supplies on a Cortex-M, for a process
// under qemu-user. On ARMv7-A, the C library has the rest.

  .text
  .global semihost
  .type semihost, %function

#ifdef __arm__
  .arm
semihost:
  svc 0x123456
  bx lr
#else
  .global _start, memcpy, memset
  .option norvc
  // The instructions around the trap mark it, and must lie in its page.
  .balign 16
semihost:
  slli zero, zero, 0x1f
  ebreak
  srai zero, zero, 7
  ret

_start:
  call main
  tail hostExit

memcpy:
  add a2, a0, a2
  mv t0, a0
1:beq t0, a2, 2f
  lb t1, (a1)
  sb t1, (t0)
  addi a1, a1, 1
  addi t0, t0, 1
  j 1b
2:ret

memset:
  add a2, a0, a2
  mv t0, a0
1:beq t0, a2, 2f
  sb a1, (t0)
  addi t0, t0, 1
  j 1b
2:ret
#endif

  .section .note.GNU-stack, "", %progbits
