/* A return that is lowered to a break gives the phis after its loop a source. */
#include "building.h"

static size_t count_sources(tepui_context *context, tepui_module module, uint32_t function, uint32_t phi)
{
    tepui_item item = {.size = sizeof item};
    tepui_word words[16];
    size_t count;
    OK(tepui_module_get_item(context, module, function, phi, &item));
    CHECK(item.opcode == SpvOpPhi);
    OK(tepui_module_get_operands(context, module, function, phi, words, LENGTH(words), &count));
    return count / 2;
}

/* loop { if (words[0] == 0) return; else break; }, which gives the block of the break. */
static uint32_t add_loop(const shader *s)
{
    tepui_builder b = s->b;
    uint32_t first = load_word(s, 0), zero = number(s, 0);
    tepui_build_push_loop(b, 0);
    tepui_build_push_if(b, OP(b, IEqual, first, zero));
    BARE(b, Return);
    tepui_build_push_else(b);
    uint32_t breaking = tepui_build_break(b);
    tepui_build_pop_if(b);
    tepui_build_pop_loop(b);
    return breaking;
}

static void check_phis_after_lowering(tepui_context *context, const shader *s, uint32_t breaking)
{
    tepui_builder b = s->b;
    tepui_module module;
    uint32_t phis[2];
    bool progress;
    for (uint32_t i = 0; i < 2; i++) {
        phis[i] = tepui_build_phi(b, tepui_build_current_block(b), s->u32);
        tepui_build_phi_source(b, phis[i], breaking, number(s, 3 + i));
    }
    store_word(s, 1, OP(b, IMul, phis[0], phis[1]));
    BARE(b, Return);
    OK(tepui_builder_finish(b, &module));
    for (int i = 0; i < 2; i++)
        CHECK(count_sources(context, module, s->main, phis[i]) == 1);

    OK(tepui_module_run_pass(context, module, "lower-returns", &progress));
    CHECK(progress);
    for (int i = 0; i < 2; i++)
        CHECK(count_sources(context, module, s->main, phis[i]) == 2);
    OK(tepui_module_verify(context, module));
    CHECK(result_for(context, module, 0) == 0 && result_for(context, module, 1) == 12);
}

static void phis_after_a_loop(tepui_context *context)
{
    shader s = start_shader(context);
    check_phis_after_lowering(context, &s, add_loop(&s));
}

static void phis_after_an_outer_loop(tepui_context *context)
{
    shader s = start_shader(context);
    tepui_build_push_loop(s.b, 0);
    add_loop(&s);
    uint32_t breaking = tepui_build_break(s.b);
    tepui_build_pop_loop(s.b);
    check_phis_after_lowering(context, &s, breaking);
}

const test lower_returns_tests[] = {
    TEST(phis_after_a_loop),
    TEST(phis_after_an_outer_loop),
    {NULL, NULL},
};
