#include <stdlib.h>

#include "shaders.h"

#define MOST_BLOCKS 24
#define VALUES_IN_BLOCK 6

uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    uint64_t mixed = (*seed ^ *seed >> 29) * 0xBF58476D1CE4E5B9u;
    return (uint32_t)(mixed >> 32) % limit;
}

ir_function *build_search(uint32_t start, uint32_t limit, uint32_t step)
{
    ir_function *function = ir_create_function();
    ir_block *entry = ir_add_block(&function->body), *header = ir_add_block(&function->body);
    ir_block *body = ir_add_block(&function->body), *latch = ir_add_block(&function->body);
    ir_block *after = ir_add_block(&function->body);

    ir_builder b = ir_at_end(function, entry);
    ir_value invocation = ir_build(&b, OP_INVOCATION, 1, NOTHING, NOTHING);
    ir_value uniform = ir_build(&b, OP_UNIFORM, 4, NOTHING, NOTHING), zero = ir_constant(&b, 0);
    ir_value first = ir_build(&b, OP_VEC2, 2, ir_constant(&b, start), zero);
    ir_goto(&b, OP_GOTO, NOTHING, 1, &header);

    /* The counter is x and the sum is y, of one phi. */
    b = ir_at_end(function, header);
    ir_value both = ir_build(&b, OP_PHI, 2, NOTHING, NOTHING), i = ir_channel(both, 0);
    ir_goto(&b, OP_GOTO_IF, ir_build(&b, OP_ULT, 1, i, ir_constant(&b, limit)), 2, (ir_block *[]){body, after});

    b = ir_at_end(function, body);
    ir_value sum = ir_build(&b, OP_IADD, 1, ir_channel(both, 1), ir_build(&b, OP_IMUL, 1, i, invocation));
    ir_value found = ir_build(&b, OP_VEC2, 2, i, sum);
    ir_goto(&b, OP_GOTO_IF, ir_build(&b, OP_IEQ, 1, i, ir_channel(uniform, 1)), 2, (ir_block *[]){after, latch});

    b = ir_at_end(function, latch);
    ir_build(&b, OP_OUTPUT, 1, sum, NOTHING);
    ir_value next = ir_build(&b, OP_VEC2, 2, ir_build(&b, OP_IADD, 1, i, ir_constant(&b, step)), sum);
    ir_goto(&b, OP_GOTO, NOTHING, 1, &header);

    b = ir_at_end(function, after);
    ir_value result = ir_build(&b, OP_PHI, 2, NOTHING, NOTHING);
    ir_build(&b, OP_OUTPUT, 2, ir_build(&b, OP_IMUL, 2, result, ir_constant(&b, 8)), NOTHING);
    ir_goto(&b, OP_RETURN, NOTHING, 0, NULL);

    ir_add_phi_source(both.def, entry, 0, first);
    ir_add_phi_source(both.def, latch, 0, next);
    ir_add_phi_source(result.def, header, 1, both);
    ir_add_phi_source(result.def, body, 0, found);
    return function;
}

typedef struct {
    uint64_t seed;
    uint32_t dominators[MOST_BLOCKS];
    ir_instr *values[MOST_BLOCKS][VALUES_IN_BLOCK];
    unsigned value_counts[MOST_BLOCKS];
} generator;

/* A value of the block or of a dominator, with any swizzle. */
static ir_value pick_value(generator *state, uint32_t block)
{
    while (state->dominators[block] != TEPUI_NO_BLOCK && random_below(&state->seed, 3) == 0)
        block = state->dominators[block];
    ir_value value = {state->values[block][random_below(&state->seed, state->value_counts[block])], {0}};
    for (unsigned component = 0; component < MOST_COMPONENTS; component++)
        value.swizzle[component] = (uint8_t)random_below(&state->seed, value.def->components);
    return value;
}

static void add_random_edges(generator *state, ir_function *function, ir_block **blocks, uint32_t count)
{
    static const ir_op endings[] = {OP_GOTO, OP_GOTO, OP_GOTO_IF, OP_GOTO_IF, OP_GOTO_IF, OP_GOTO_IF, OP_GOTO_CASE};
    uint32_t reach = 1 + random_below(&state->seed, 6);
    for (uint32_t index = 0; index < count; index++) {
        bool is_exit = index + 1 == count || random_below(&state->seed, 12) == 0;
        ir_op op = is_exit ? OP_RETURN : endings[random_below(&state->seed, 7)];
        unsigned edge_count = op == OP_GOTO_CASE ? 1 + random_below(&state->seed, MOST_SUCCESSORS)
                                                 : (op == OP_GOTO) + 2u * (op == OP_GOTO_IF);
        ir_block *successors[MOST_SUCCESSORS];
        for (unsigned edge = 0; edge < edge_count; edge++) {
            uint32_t distance = random_below(&state->seed, reach);
            bool is_backward = random_below(&state->seed, 4) == 0 && distance <= index;
            uint32_t target = is_backward ? index - distance : index + 1 + distance;
            successors[edge] = blocks[target < count ? target : count - 1];
            blocks[index]->cases[edge] = MOST_SUCCESSORS - edge;
        }
        ir_builder builder = ir_at_end(function, blocks[index]);
        ir_goto(&builder, op, NOTHING, edge_count, successors);
    }
}

static void add_random_code(generator *state, ir_function *function, ir_block *block)
{
    static const ir_op ops[] = {OP_IADD, OP_IADD, OP_IMUL, OP_IMUL, OP_IMUL, OP_UDIV,
                                OP_UMIN, OP_IAND, OP_IXOR, OP_ISHL, OP_USHR, OP_VEC2};
    static const uint32_t constants[] = {0, 1, 3, 16, 41, 0xFFF, 0xFFFFFF, 0x1000000, 0x9E3779B1};
    ir_builder b = ir_before(function, ir_last(block));
    ir_instr **values = state->values[block->index];
    unsigned *count = &state->value_counts[block->index];
    bool is_entry = block->index == 0;
    values[(*count)++] = ir_build(&b, is_entry ? OP_INVOCATION : OP_PHI, 1, NOTHING, NOTHING).def;
    values[(*count)++] = ir_build(&b, is_entry ? OP_UNIFORM : OP_PHI, 2, NOTHING, NOTHING).def;
    while (*count < VALUES_IN_BLOCK) {
        ir_op op = ops[random_below(&state->seed, sizeof ops / sizeof *ops)];
        ir_value left = pick_value(state, block->index), right = pick_value(state, block->index);
        if (random_below(&state->seed, 2) == 0)
            right = ir_constant(&b, constants[random_below(&state->seed, sizeof constants / sizeof *constants)]);
        values[*count] = ir_build(&b, op, op == OP_VEC2 ? 2 : 1 + random_below(&state->seed, 3), left, right).def;
        ++*count;
    }
    ir_value shown = pick_value(state, block->index), name = ir_constant(&b, block->index);
    ir_build(&b, OP_OUTPUT, 2, ir_build(&b, OP_IADD, 2, shown, name), NOTHING);

    ir_instr *ending = ir_last(block);
    ir_value left = pick_value(state, block->index), right = pick_value(state, block->index);
    if (ending->op == OP_GOTO_IF)
        ir_set_source(&ending->sources[0], ir_build(&b, OP_ULT, 1, left, right));
    else if (ending->op == OP_GOTO_CASE)
        ir_set_source(&ending->sources[0], ir_build(&b, OP_IAND, 1, left, ir_constant(&b, 7)));
}

ir_function *build_random(tepui_context *context, uint64_t seed)
{
    generator state = {.seed = seed};
    ir_function *function = ir_create_function();
    uint32_t count = 2 + random_below(&state.seed, MOST_BLOCKS - 1), order[MOST_BLOCKS];
    ir_block *blocks[MOST_BLOCKS];
    for (uint32_t index = 0; index < count; index++)
        blocks[index] = ir_add_block(&function->body);
    add_random_edges(&state, function, blocks, count);

    graph described = describe_graph(function);
    tepui_cfg_tables tables = {.size = sizeof tables, .order = order, .immediate_dominators = state.dominators};
    TRY(context, tepui_cfg_analyze(context, &described.cfg, &tables));
    free_graph(&described);
    uint32_t reachable = 0;
    while (reachable < count && order[reachable] != TEPUI_NO_BLOCK)
        add_random_code(&state, function, blocks[order[reachable++]]);
    for (uint32_t position = 0; position < reachable; position++) {
        ir_block *block = blocks[order[position]];
        for (unsigned edge = 0; edge < block->successor_count; edge++)
            FOR_EACH(ir_instr, phi, &block->successors[edge]->instrs)
                if (phi->op == OP_PHI)
                    ir_add_phi_source(phi, block, edge, pick_value(&state, block->index));
    }
    return function;
}

void name_random_merges(tepui_context *context, ir_function *function, uint64_t seed)
{
    FOR_EACH(ir_block, header, &function->body) {
        for (int attempt = 0; attempt < 3; attempt++) {
            ir_block **role = attempt == 2 ? &header->continue_block : &header->merge, *before = *role;
            list *named = &header->node.link;
            for (uint32_t distance = random_below(&seed, 6); distance > 0 && named->next != &function->body; distance--)
                named = named->next;
            *role = (ir_block *)named;
            graph described = describe_graph(function);
            tepui_plan plan;
            tepui_status status = tepui_plan_create(context, &described.cfg, NULL, &plan);
            if (status == TEPUI_ERROR_INVALID)
                *role = before;
            else
                TRY(context, status ? status : tepui_plan_destroy(context, plan));
            free_graph(&described);
        }
    }
}
