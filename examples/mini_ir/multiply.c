/* Makes 32-bit multiplies cheaper, and tells Tepui of each edit while it goes on asking.
 *
 * Each old instruction is freed at once, so the next new one gets its address, which is its id. */
#include "passes.h"

#define LOW_24_BITS 0xFFFFFFu

typedef struct {
    tepui_context *context;
    tepui_analysis analysis;
    ir_function *function;
} pass;

/* The bounds of all that one source of a multiply reads, given the conditions that lead to it. */
static void find_bounds(const pass *state, const ir_instr *multiply, unsigned index, uint64_t *min, uint64_t *max)
{
    ir_value value = multiply->sources[index].value;
    *min = UINT64_MAX;
    *max = 0;
    for (unsigned component = 0; component < multiply->components; component++) {
        tepui_range range = {.size = sizeof range};
        TRY(state->context, tepui_analysis_get_range(state->context, state->analysis, (uintptr_t)value.def,
                                                     value.swizzle[component], multiply->block->index, 0, &range));
        *min = range.unsigned_min < *min ? range.unsigned_min : *min;
        *max = range.unsigned_max > *max ? range.unsigned_max : *max;
    }
}

static bool are_high_bits_used(const pass *state, const ir_instr *multiply)
{
    uint64_t used = 0;
    for (unsigned component = 0; component < multiply->components && used <= LOW_24_BITS; component++)
        TRY(state->context,
            tepui_analysis_get_bits_used(state->context, state->analysis, (uintptr_t)multiply, component, &used));
    return used > LOW_24_BITS;
}

static void replace(const pass *state, ir_instr *old, ir_op op, ir_value second, uint32_t flags)
{
    ir_builder builder = ir_before(state->function, old);
    ir_instr *cheaper = ir_build(&builder, op, old->components, old->sources[0].value, second).def;
    ir_instr *factor = old->sources[1].value.def;
    ir_rewrite_uses(old, cheaper);
    TRY(state->context,
        tepui_host_replace_value(state->context, state->analysis, (uintptr_t)old, (uintptr_t)cheaper, flags));
    ir_remove(state->function, old);
    if (factor->op == OP_CONSTANT && list_is_empty(&factor->uses)) {
        TRY(state->context, tepui_host_forget_value(state->context, state->analysis, (uintptr_t)factor));
        ir_remove(state->function, factor);
    }
}

static bool reduce(const pass *state, ir_instr *multiply)
{
    uint64_t min[2], max[2];
    find_bounds(state, multiply, 0, &min[0], &max[0]);
    find_bounds(state, multiply, 1, &min[1], &max[1]);
    if (min[1] == max[1] && max[1] != 0 && (max[1] & (max[1] - 1)) == 0) {
        ir_builder builder = ir_before(state->function, multiply);
        uint32_t count = 0;
        while (max[1] >>= 1)
            count++;
        replace(state, multiply, OP_ISHL, ir_constant(&builder, count), 0);
    } else if (max[0] <= LOW_24_BITS && max[1] <= LOW_24_BITS) {
        /* Tepui has no such operation, so the new value takes over the range of the old. */
        replace(state, multiply, OP_UMUL24, multiply->sources[1].value, TEPUI_REPLACE_TAKES_OVER);
    } else if (!are_high_bits_used(state, multiply)) {
        /* This changes the value, in bits that nothing observes. So what is known of its users no longer holds. */
        multiply->op = OP_UMUL24;
        TRY(state->context, tepui_host_invalidate(state->context, state->analysis));
    } else {
        return false;
    }
    return true;
}

unsigned reduce_multiplies(tepui_context *context, ir_function *function)
{
    graph described = describe_graph(function);
    pass state = {context, analyze(context, function, &described), function};
    unsigned count = 0;
    FOR_EACH(ir_block, block, &function->body)
        FOR_EACH(ir_instr, instr, &block->instrs)
            count += instr->op == OP_IMUL && reduce(&state, instr);
    TRY(context, tepui_analysis_destroy(context, state.analysis));
    free_graph(&described);
    return count;
}
