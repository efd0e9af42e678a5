/* Both of QEMU's boards have this much memory at these addresses. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 512K
}

ENTRY(reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) } >FLASH
  /* The model's constants are read where they lie. */
  .rodata : { *(.rodata*) } >FLASH
  .ARM.exidx : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; } >FLASH
  .data : { *(.data*) } >RAM AT>FLASH
  .bss : { *(.bss*) } >RAM
}

dataStart = ADDR(.data);
dataInFlash = LOADADDR(.data);
dataBytes = SIZEOF(.data);
bssStart = ADDR(.bss);
bssBytes = SIZEOF(.bss);
stackTop = ORIGIN(RAM) + LENGTH(RAM);

/* The margin is for main and the C library. */
ASSERT(bssStart + bssBytes + modelStackBytes + 512 <= stackTop, "RAM has no room for the stack; lower --memory-limit")
