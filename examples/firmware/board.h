/* What the example needs of its board. Here the other side is QEMU's host, by semihosting. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads from the file "requests". False if that has too few bytes left. */
bool board_receive(void *data, size_t size);

/* Writes to the file "replies". */
void board_send(const void *data, size_t size);

/* Marks the unused stack. `board_stack_used` then gives the most bytes that have been in use since, from its top. */
void board_mark_stack(void);
uint32_t board_stack_used(void);

int main(void);

#endif
