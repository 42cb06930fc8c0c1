/* The driver's callbacks. */
#include "driver.h"

static void describe(void *user, uint64_t id, uint32_t component, tepui_host_value *it)
{
    const struct value *value = (const struct value *)(uintptr_t)id;
    const struct component *own = &value->components[component];
    (void)user;
    it->op = own->op, it->flags = own->flags;
    it->block = value->block, it->bits = value->bits, it->components = value->component_count;
    if (own->op == TEPUI_OP_CONSTANT) {
        it->constant = own->constant;
    } else if (own->op == TEPUI_OP_UNKNOWN) {
        it->min = own->min, it->max = own->max, it->known_zeros = own->known_zeros, it->known_ones = own->known_ones;
    } else if (own->op != TEPUI_OP_PHI) {
        for (it->source_count = 0; it->source_count < own->source_count; it->source_count++)
            it->sources[it->source_count] = own->sources[it->source_count];
    }
}

static void phi_source(void *user, uint64_t id, uint32_t component, uint32_t from, uint32_t successor, tepui_host_source *it)
{
    const struct component *phi = &((const struct value *)(uintptr_t)id)->components[component];
    uint32_t place = 0;
    (void)user, (void)successor;
    while (phi->predecessors[place] != from)
        place++;
    *it = phi->sources[place];
}

static bool condition(void *blocks, uint32_t block, tepui_host_source *it)
{
    *it = ((const struct block *)blocks)[block].condition;
    return true;
}

static uint64_t case_value(void *blocks, uint32_t block, uint32_t successor)
{
    return ((const struct block *)blocks)[block].cases[successor];
}

tepui_analysis analyze(const struct function *function, enum side side)
{
    const uint32_t *modes = function->float_modes;
    tepui_context *context = function->context;
    tepui_analysis analysis;
    tepui_host host = {
        .size = sizeof host,
        .user = function->blocks,
        .describe = describe,
        .phi_source = phi_source,
        .condition = condition,
        .case_value = case_value,
        .value_count = function->value_count,
        .float_modes = {modes[0], modes[1], modes[2]},
    };
    if (side == IN_PLACE)
        OK(context, tepui_host_analyze(context, &function->cfg, &host, &analysis));
    else
        OK(context, tepui_analysis_create(context, function->module, function->number, NULL, &analysis));
    return analysis;
}
