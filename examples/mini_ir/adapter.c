/* Describes the IR to Tepui: its graph as arrays, and its values through callbacks. A value's id is its address. */
#include <stdlib.h>

#include "passes.h"

static uint32_t index_of(const ir_block *block)
{
    return block ? block->index : TEPUI_NO_BLOCK;
}

graph describe_graph(ir_function *function)
{
    uint32_t count = 0, edge_count = 0;
    FOR_EACH(ir_block, block, &function->body) {
        block->index = count++;
        edge_count += block->successor_count;
    }
    ir_block **blocks = allocate(count, sizeof *blocks);
    uint32_t *flags = allocate(4 * count + 1 + edge_count, sizeof *flags), *merges = flags + count;
    uint32_t *continues = merges + count, *offsets = continues + count, *successors = offsets + count + 1;
    FOR_EACH(ir_block, block, &function->body) {
        uint32_t index = block->index;
        blocks[index] = block;
        flags[index] = ir_last(block)->op == OP_GOTO_CASE ? TEPUI_CFG_BLOCK_SWITCH : 0;
        merges[index] = index_of(block->merge);
        continues[index] = index_of(block->continue_block);
        offsets[index + 1] = offsets[index] + block->successor_count;
        for (unsigned successor = 0; successor < block->successor_count; successor++)
            successors[offsets[index] + successor] = block->successors[successor]->index;
    }
    tepui_cfg cfg = {.size = sizeof cfg,
                     .block_count = count,
                     .entry = 0,
                     .successor_offsets = offsets,
                     .successors = successors,
                     .block_flags = flags,
                     .merge_blocks = merges,
                     .continue_blocks = continues};
    return (graph){cfg, blocks, flags};
}

void free_graph(graph *described)
{
    free(described->blocks);
    free(described->memory);
}

/* What is not listed is TEPUI_OP_UNKNOWN, which is always safe to say. */
static const struct {
    uint32_t op, flags;
} meanings[OP_COUNT] = {
    [OP_CONSTANT] = {TEPUI_OP_CONSTANT, 0},
    [OP_INVOCATION] = {TEPUI_OP_UNKNOWN, TEPUI_HOST_UNSIGNED_BOUNDS},
    [OP_UNIFORM] = {TEPUI_OP_UNKNOWN, TEPUI_HOST_UNIFORM | TEPUI_HOST_REPEATABLE},
    [OP_PHI] = {TEPUI_OP_PHI, 0},
    [OP_MOV] = {TEPUI_OP_COPY, 0},
    [OP_VEC2] = {TEPUI_OP_COPY, 0},
    [OP_IADD] = {TEPUI_OP_IADD, 0},
    [OP_IMUL] = {TEPUI_OP_IMUL, 0},
    [OP_UDIV] = {TEPUI_OP_UDIV, TEPUI_HOST_ZERO_DIVISOR_GIVES_ZERO},
    [OP_UMIN] = {TEPUI_OP_UMIN, 0},
    [OP_IAND] = {TEPUI_OP_AND, 0},
    [OP_IXOR] = {TEPUI_OP_XOR, 0},
    [OP_ISHL] = {TEPUI_OP_SHL, TEPUI_HOST_MASKED},
    [OP_USHR] = {TEPUI_OP_USHR, TEPUI_HOST_MASKED},
    [OP_IEQ] = {TEPUI_OP_IEQ, 0},
    [OP_ULT] = {TEPUI_OP_ULT, 0},
};

static ir_instr *instr_of(uint64_t id)
{
    return (ir_instr *)(uintptr_t)id;
}

static ir_block *block_of(void *user, uint32_t index)
{
    return ((graph *)user)->blocks[index];
}

static tepui_host_source source_of(ir_value value, uint32_t component)
{
    return (tepui_host_source){.value = (uintptr_t)value.def, .component = value.swizzle[component]};
}

static void describe(void *user, uint64_t id, uint32_t component, tepui_host_value *out)
{
    const ir_instr *instr = instr_of(id);
    (void)user;
    out->op = meanings[instr->op].op;
    out->flags = meanings[instr->op].flags;
    out->block = instr->block->index;
    out->bits = instr->op == OP_IEQ || instr->op == OP_ULT ? 1 : 32;
    out->components = instr->components;
    if (instr->op == OP_CONSTANT)
        out->constant = instr->value[component];
    else if (instr->op == OP_INVOCATION)
        out->max = INVOCATIONS - 1;
    else if (instr->op == OP_VEC2)
        out->sources[0] = source_of(instr->sources[component].value, 0);
    else
        for (; out->source_count < 2 && instr->sources[out->source_count].value.def; out->source_count++)
            out->sources[out->source_count] = source_of(instr->sources[out->source_count].value, component);
}

static void phi_source(void *user, uint64_t phi, uint32_t component, uint32_t predecessor, uint32_t successor,
                       tepui_host_source *out)
{
    *out = source_of(ir_phi_value(instr_of(phi), block_of(user, predecessor), successor), component);
}

static bool condition(void *user, uint32_t block, tepui_host_source *out)
{
    *out = source_of(ir_last(block_of(user, block))->sources[0].value, 0);
    return true;
}

static uint64_t case_value(void *user, uint32_t block, uint32_t successor)
{
    return block_of(user, block)->cases[successor];
}

/* The cursor is the link of the latest use. */
static uint32_t next_use(void *user, uint64_t id, uint64_t *cursor, uint64_t *by)
{
    list *uses = &instr_of(id)->uses, *link = (*cursor ? (list *)(uintptr_t)*cursor : uses)->next;
    (void)user;
    if (link == uses)
        return TEPUI_USE_END;
    const ir_instr *instr = ((ir_source *)link)->user;
    *cursor = (uintptr_t)link;
    *by = (uintptr_t)instr;
    return instr->op < OP_STORE_REGISTER ? TEPUI_USE_VALUE : TEPUI_USE_OTHER;
}

/* The graph must last as long as the analysis, since the callbacks find blocks in it. */
tepui_analysis analyze(tepui_context *context, ir_function *function, graph *described)
{
    tepui_host host = {.size = sizeof host,
                       .user = described,
                       .describe = describe,
                       .phi_source = phi_source,
                       .condition = condition,
                       .case_value = case_value,
                       .next_use = next_use,
                       .value_count = function->name_count};
    tepui_analysis analysis;
    TRY(context, tepui_host_analyze(context, &described->cfg, &host, &analysis));
    return analysis;
}
