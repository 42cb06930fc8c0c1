/* Sweeps of the builder, whose calls keep a shortage for the end. */
#include <spirv/unified1/GLSL.std.450.h>

#include "../building.h"
#include "sweep.h"

static tepui_status finish(trial *t, tepui_builder b)
{
    tepui_module module;
    tepui_status before = tepui_builder_get_status(b), status = tepui_builder_finish(b, &module);
    CHECK(before == TEPUI_OK || status == before);
    TRY(status);
    return keep_module(t, module);
}

static tepui_status building(trial *t, const void *input)
{
    tepui_builder b, spare;
    limit_work(t);
    TRY(tepui_builder_create(t->context, input, &spare));
    TRY(tepui_builder_create(t->context, input, &b));
    TRY(tepui_builder_destroy(spare));
    uint32_t u32 = OP(b, TypeInt, 32, 0), seven = tepui_build_constant(b, u32, 7);
    uint32_t capped = OP(b, Function, 0, OP(b, TypeFunction, u32, u32));
    tepui_build_name(b, capped, "capped");
    tepui_build_set_cursor(b, capped, TEPUI_CURSOR_START, 0);
    uint32_t given = tepui_build_parameter(b, capped, 0), last = tepui_build_block(b);
    uint32_t least = tepui_build_extended(b, "GLSL.std.450", GLSLstd450UMin, TEPUI_NONE, WORDS(given, seven));
    OP(b, Branch, last);
    tepui_build_set_cursor(b, capped, TEPUI_CURSOR_START, last);
    OP(b, ReturnValue, least);

    tepui_build_entry_point(b, SpvExecutionModelVertex, "main");
    uint32_t sum = tepui_build_variable(b, tepui_build_type_of(b, seven), SpvStorageClassFunction);
    uint32_t before = tepui_build_push_loop(b, 0), i = tepui_build_phi(b, tepui_build_current_block(b), u32);
    tepui_build_phi_source(b, i, before, seven);
    tepui_build_push_if(b, OP(b, IEqual, i, seven));
    tepui_build_break(b);
    tepui_build_push_else(b);
    OP(b, Store, sum, OP(b, FunctionCall, capped, i));
    tepui_build_continue(b);
    tepui_build_pop_if(b);
    tepui_build_push_continue(b);
    uint32_t next = OP(b, IAdd, i, seven);
    tepui_build_phi_source(b, i, tepui_build_pop_loop(b), next);
    BARE(b, Return);
    return finish(t, b);
}

static tepui_status adding(trial *t, const void *input)
{
    tepui_module module;
    tepui_builder b;
    TRY(copy(t, input, &module));
    limit_work(t);
    TRY(tepui_builder_edit(t->context, module, &b));
    tepui_build_entry_point(b, SpvExecutionModelVertex, "other");
    BARE(b, Return);
    return finish(t, b);
}

void sweep_builder(void)
{
    original shader = load("examples/blur.spv");
    sweep("building", building, NULL);
    sweep("adding to a module", adding, &shader);
    tepui_context_destroy(shader.context);
}
