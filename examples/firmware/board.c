/* Start-up, input and output on a Cortex-M4 under QEMU, with no C library but for the mem* functions. */
#include "board.h"

#include <tepui.h>

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06, SYS_EXIT = 0x18 };
enum { READ_BINARY = 1, WRITE_BINARY = 5 };
enum { EXIT_DONE = 0x20026, EXIT_FAILED = 0x20023 };
enum { MARKED_WORDS = 16 << 10, MARK = 0x5AA5C33C };

extern uint32_t stack_top[];
static uintptr_t requests, replies;

static uintptr_t semihost(uintptr_t operation, uintptr_t argument)
{
    register uintptr_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static uintptr_t file_call(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third)
{
    uintptr_t block[] = {first, second, third};
    return semihost(operation, (uintptr_t)block);
}

static void fault(void)
{
    semihost(SYS_EXIT, EXIT_FAILED);
}

void tepui_fault_report(const char *file, size_t file_length, uint32_t line)
{
    (void)file, (void)file_length, (void)line;
    fault();
}

bool board_receive(void *data, size_t size)
{
    return file_call(SYS_READ, requests, (uintptr_t)data, size) == 0;
}

void board_send(const void *data, size_t size)
{
    if (file_call(SYS_WRITE, replies, (uintptr_t)data, size) != 0)
        fault();
}

static volatile uint32_t *lowest_mark(void)
{
    return (uint32_t *)((uintptr_t)stack_top - MARKED_WORDS * sizeof(uint32_t));
}

void board_mark_stack(void)
{
    uint32_t *in_use;
    __asm__("mov %0, sp" : "=r"(in_use));
    for (volatile uint32_t *word = lowest_mark(); word < in_use; word++)
        *word = MARK;
}

uint32_t board_stack_used(void)
{
    volatile uint32_t *word = lowest_mark();
    while (*word == MARK)
        word++;
    return (uintptr_t)stack_top - (uintptr_t)word;
}

void reset(void)
{
    /* The floating-point unit is off until it is given access. */
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20;
    __asm__ volatile("dsb\n isb");
    requests = file_call(SYS_OPEN, (uintptr_t)"requests", READ_BINARY, sizeof "requests" - 1);
    replies = file_call(SYS_OPEN, (uintptr_t)"replies", WRITE_BINARY, sizeof "replies" - 1);
    semihost(SYS_EXIT, main() == 0 ? EXIT_DONE : EXIT_FAILED);
}

/* The other faults are not enabled, so each becomes a hard fault. */
__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};
