/* Arm's MPS2 board with a Cortex-M4 (AN386), as QEMU models it. */
MEMORY {
    flash (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    ram (rw) : ORIGIN = 0x21000000, LENGTH = 16M
}

ENTRY(reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > flash
    .rodata : { *(.rodata .rodata.* .data.rel.ro .data.rel.ro.*) } > flash
    .data : { *(.data .data.*) } > ram AT > flash
    .bss (NOLOAD) : { *(.bss .bss.*) } > ram
    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .ARM.extab .ARM.extab.*) }
}

/* So the reset handler has nothing to copy. Nothing in `.bss` is read before it is written. */
ASSERT(SIZEOF(.data) == 0, "there is initialized global state")

stack_top = ORIGIN(ram) + LENGTH(ram);
