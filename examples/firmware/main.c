/* Firmware that receives shaders which it does not trust, patches each within a fixed buffer, and hands it on.
 *
 * A product would fix the buffer and the guards. Here each request names them, so that tests can vary them. */
#include <tepui.h>

#include "board.h"

enum { MOST_WORDS = 512 << 10, MOST_BYTES = 8 << 20 };

/* The shader's words follow each. */
typedef struct {
    uint32_t buffer_size, loop_bound, fuel, flags, allowed, word_count;
} request;

typedef struct {
    uint32_t status, stack_used, word_count;
} reply;

static uint32_t shader[MOST_WORDS], patched[MOST_WORDS];
static unsigned char buffer[MOST_BYTES];

static tepui_status patch(const request *asked, size_t *word_count)
{
    tepui_context_options memory = {.size = sizeof memory, .buffer = buffer, .buffer_size = asked->buffer_size};
    tepui_patch_options guards = {
        .size = sizeof guards,
        .loop_bound = asked->loop_bound,
        .fuel = asked->fuel,
        .flags = asked->flags,
        .allowed = asked->allowed,
    };
    tepui_context *context;
    tepui_status status = tepui_context_create(&memory, &context);
    if (status != TEPUI_OK)
        return status;
    status = tepui_patch(context, shader, asked->word_count, &guards, patched, MOST_WORDS, word_count, NULL);
    tepui_context_destroy(context);
    return status;
}

int main(void)
{
    request asked;
    while (board_receive(&asked, sizeof asked)) {
        if (asked.word_count > MOST_WORDS || asked.buffer_size > MOST_BYTES)
            return 1;
        if (!board_receive(shader, asked.word_count * sizeof *shader))
            return 1;
        size_t word_count = 0;
        board_mark_stack();
        tepui_status status = patch(&asked, &word_count);
        reply answer = {status, board_stack_used(), status == TEPUI_OK ? word_count : 0};
        board_send(&answer, sizeof answer);
        board_send(patched, answer.word_count * sizeof *patched);
    }
    return 0;
}
