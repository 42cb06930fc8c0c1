/* Unrolls a loop in full, from Tepui's facts about its exits.
 *
 * A loop of at most n trips becomes n + 1 copies of its body. An exit with an exact count is then decided in each
 * copy, so its test goes. Any other exit, such as that of a search, is kept in every copy.
 *
 * It takes innermost loops whose values leave only through phis on their exits. */
#include <stdlib.h>

#include "passes.h"

#define MOST_TRIPS 16

typedef struct {
    ir_function *function;
    ir_block **blocks;
    uint32_t block_count;
    const uint32_t *order, *loop_headers, *loop_parents;
    tepui_loop loop;
    tepui_loop_exit *exits;
} unrolling;

static bool is_inside(const unrolling *state, const ir_block *block)
{
    return state->loop_headers[block->index] == state->loop.header;
}

static bool is_innermost_and_closed(const unrolling *state)
{
    for (uint32_t index = 0; index < state->block_count; index++) {
        ir_block *block = state->blocks[index];
        if (state->loop_parents[index] == state->loop.header)
            return false;
        if (is_inside(state, block))
            continue;
        FOR_EACH(ir_instr, instr, &block->instrs) {
            for (unsigned at = 0; at < 2 && instr->sources[at].value.def; at++)
                if (is_inside(state, instr->sources[at].value.def->block))
                    return false;
            FOR_EACH(ir_phi_source, source, &instr->phi_sources)
                if (is_inside(state, source->source.value.def->block) && !is_inside(state, source->predecessor))
                    return false;
        }
    }
    return true;
}

/* A value as the current copy has it. */
static ir_value in_copy(const unrolling *state, ir_value value)
{
    if (value.def && is_inside(state, value.def->block))
        value.def = value.def->clone;
    return value;
}

/* A copy of a block that has only its phis so far, without sources. */
static ir_block *begin_copy(const unrolling *state, ir_block *block)
{
    ir_builder builder = ir_at_end(state->function, ir_add_block(&state->function->body));
    FOR_EACH(ir_instr, phi, &block->instrs)
        if (phi->op == OP_PHI)
            ir_build(&builder, OP_PHI, phi->components, NOTHING, NOTHING);
    return builder.block;
}

static void copy_code(const unrolling *state, ir_block *block)
{
    ir_builder builder = ir_at_end(state->function, block->clone);
    list *phis = &block->clone->instrs;
    FOR_EACH(ir_instr, instr, &block->instrs) {
        if (instr->op == OP_PHI) {
            instr->clone = (ir_instr *)(phis = phis->next);
            continue;
        }
        ir_value a = in_copy(state, instr->sources[0].value), b = in_copy(state, instr->sources[1].value);
        instr->clone = ir_build(&builder, instr->op, instr->components, a, b).def;
        instr->clone->value[0] = instr->value[0];
    }
}

/* Makes an edge from `from` to `to` that carries what edge `successor` of `original` does. */
static void connect(const unrolling *state, ir_block *original, unsigned successor, ir_block *from, unsigned place,
                    ir_block *to)
{
    list *copies = &to->instrs;
    FOR_EACH(ir_instr, phi, &original->successors[successor]->instrs) {
        if (phi->op != OP_PHI)
            break;
        copies = copies->next;
        ir_add_phi_source((ir_instr *)copies, from, place, in_copy(state, ir_phi_value(phi, original, successor)));
    }
    from->successors[place] = to;
}

/* The successor that a two-way branch is proved to take after so many trips, or -1. */
static int decide(const unrolling *state, const ir_block *block, uint64_t trips)
{
    for (uint32_t number = 0; number < state->loop.exit_count && ir_last(block)->op == OP_GOTO_IF; number++) {
        const tepui_loop_exit *exit = &state->exits[number];
        if (exit->block != block->index)
            continue;
        bool is_exact = exit->trip_kind == TEPUI_TRIPS_EXACT;
        bool is_bounded = is_exact || exit->trip_kind == TEPUI_TRIPS_MAX;
        if (exit->trip_kind == TEPUI_TRIPS_NEVER || (is_exact && trips < exit->trip_count))
            return !exit->successor;
        if (is_bounded && trips == exit->trip_count && exit->is_tested_every_iteration)
            return exit->successor;
    }
    return -1;
}

static void copy_edges(const unrolling *state, ir_block *block, uint64_t trips, ir_block *next_header)
{
    ir_block *copy = block->clone;
    int decided = decide(state, block, trips);
    for (unsigned successor = 0; successor < block->successor_count; successor++) {
        ir_block *target = block->successors[successor];
        if (decided >= 0 && successor != (unsigned)decided)
            continue;
        if (is_inside(state, target))
            target = target->index == state->loop.header ? next_header : target->clone;
        copy->cases[copy->successor_count] = block->cases[successor];
        connect(state, block, successor, copy, copy->successor_count++, target);
    }
    if (decided >= 0) {
        ir_last(copy)->op = OP_GOTO;
        ir_set_source(&ir_last(copy)->sources[0], NOTHING);
    }
}

static void unroll(const unrolling *state)
{
    ir_block *header = state->blocks[state->loop.header], *next_header = begin_copy(state, header);
    const uint32_t *end = state->order;
    for (; end < state->order + state->block_count && *end != TEPUI_NO_BLOCK; end++) {
        ir_block *block = state->blocks[*end];
        for (unsigned successor = 0; successor < block->successor_count; successor++)
            if (block->successors[successor] == header && !is_inside(state, block))
                connect(state, block, successor, block, successor, next_header);
    }
    for (uint64_t trips = 0; trips <= state->loop.trip_count; trips++) {
        /* In reverse postorder, a value is copied before its uses. */
        for (const uint32_t *index = state->order; index < end; index++) {
            ir_block *block = state->blocks[*index];
            if (is_inside(state, block)) {
                block->clone = block == header ? next_header : begin_copy(state, block);
                copy_code(state, block);
            }
        }
        next_header = begin_copy(state, header);
        for (const uint32_t *index = state->order; index < end; index++)
            if (is_inside(state, state->blocks[*index]))
                copy_edges(state, state->blocks[*index], trips, next_header);
    }
    /* No run gets this far. */
    ir_builder builder = ir_at_end(state->function, next_header);
    ir_goto(&builder, OP_RETURN, NOTHING, 0, NULL);
}

/* This takes the old loop away. The merge and continue blocks go too, since they may have been copied. */
static void remove_unreachable_blocks(tepui_context *context, ir_function *function)
{
    graph described = describe_graph(function);
    uint32_t *places = allocate(described.cfg.block_count, sizeof *places);
    tepui_cfg_tables tables = {.size = sizeof tables, .subtree_starts = places};
    TRY(context, tepui_cfg_analyze(context, &described.cfg, &tables));
    FOR_EACH(ir_block, block, &function->body) {
        block->merge = block->continue_block = NULL;
        FOR_EACH(ir_instr, instr, &block->instrs)
            FOR_EACH(ir_phi_source, source, &instr->phi_sources)
                if (places[source->predecessor->index] == UINT32_MAX)
                    ir_remove_phi_source(source);
    }
    FOR_EACH(ir_block, block, &function->body)
        if (places[block->index] == UINT32_MAX)
            ir_remove_block(function, block);
    free(places);
    free_graph(&described);
}

unsigned unroll_loop(tepui_context *context, ir_function *function)
{
    graph described = describe_graph(function);
    uint32_t count = described.cfg.block_count, *order = allocate(3 * count, sizeof *order), loop_count;
    tepui_cfg_tables tables = {
        .size = sizeof tables, .order = order, .loop_headers = order + count, .loop_parents = order + 2 * count};
    TRY(context, tepui_cfg_analyze(context, &described.cfg, &tables));
    unrolling state = {function, described.blocks, count, order, tables.loop_headers, tables.loop_parents, {0}, NULL};

    tepui_analysis analysis = analyze(context, function, &described);
    TRY(context, tepui_analysis_count_loops(context, analysis, &loop_count));
    bool is_chosen = false;
    for (uint32_t number = 0; number < loop_count && !is_chosen; number++) {
        state.loop.size = sizeof state.loop;
        TRY(context, tepui_analysis_get_loop(context, analysis, number, &state.loop));
        is_chosen = state.loop.trip_kind != TEPUI_TRIPS_UNKNOWN && state.loop.trip_count <= MOST_TRIPS &&
                    state.loop.header != described.cfg.entry && is_innermost_and_closed(&state);
    }
    state.exits = allocate(state.loop.exit_count, sizeof *state.exits);
    for (uint32_t number = 0; is_chosen && number < state.loop.exit_count; number++) {
        state.exits[number].size = sizeof *state.exits;
        TRY(context, tepui_analysis_get_loop_exit(context, analysis, state.loop.header, number, &state.exits[number]));
    }
    /* The graph is about to change, which no analysis outlives. */
    TRY(context, tepui_analysis_destroy(context, analysis));

    if (is_chosen) {
        unroll(&state);
        remove_unreachable_blocks(context, function);
    }
    free(state.exits);
    free(order);
    free_graph(&described);
    return is_chosen ? (unsigned)state.loop.trip_count + 1 : 0;
}
