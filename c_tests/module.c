/* Modules: reading, passes, writing and handles. */
#include "test.h"

static void prepare_inlines_and_then_has_nothing_to_do(tepui_context *context)
{
    tepui_module module;
    uint32_t functions;
    bool changed;
    OK(tepui_module_read(context, blur.words, blur.count, NULL, &module));
    OK(tepui_module_count_functions(context, module, &functions));
    CHECK(functions == 2);
    OK(tepui_module_run_pass(context, module, "prepare", &changed));
    OK(tepui_module_count_functions(context, module, &functions));
    CHECK(changed && functions == 1);
    OK(tepui_module_run_pass(context, module, "prepare", &changed));
    CHECK(!changed);
    CHECK(tepui_module_run_pass(context, module, "polish", &changed) == TEPUI_ERROR_ARGUMENT);
    SAYS(context, "no pass");
}

static void a_short_buffer_is_left_alone(tepui_context *context)
{
    spirv out = {{0}, 0};
    tepui_module module = prepared_blur(context, 2);
    size_t needed = 0;
    CHECK(tepui_module_write(context, module, NULL, 0, &needed) == TEPUI_ERROR_SHORT_BUFFER);
    CHECK(tepui_module_write(context, module, out.words, needed - 1, &out.count) == TEPUI_ERROR_SHORT_BUFFER);
    CHECK(out.count == needed && out.words[0] == 0 && out.words[5] == 0);
    OK(tepui_module_write(context, module, out.words, needed, &out.count));
    CHECK(out.count == needed && out.words[needed] == 0);
    OK(tepui_module_read(context, out.words, out.count, NULL, &module));
}

static void either_byte_order_gives_the_same_words(tepui_context *context)
{
    spirv swapped, out[2];
    const spirv *inputs[] = {&blur, &swapped};
    for (swapped.count = 0; swapped.count < blur.count; swapped.count++) {
        uint32_t word = blur.words[swapped.count];
        swapped.words[swapped.count] = word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
    }
    for (int i = 0; i < 2; i++) {
        tepui_module module;
        OK(tepui_module_read(context, inputs[i]->words, inputs[i]->count, NULL, &module));
        OK(tepui_module_write(context, module, out[i].words, MOST_WORDS, &out[i].count));
    }
    CHECK(same(&out[0], &out[1]));
}

static void an_entry_point_is_chosen_by_name(tepui_context *context)
{
    tepui_module module;
    tepui_module_options options = {.size = sizeof options, .flags = TEPUI_MODULE_FIRST_ENTRY};
    OK(tepui_module_read(context, blur.words, blur.count, &options, &module));
    options.entry_name = "main";
    OK(tepui_module_read(context, blur.words, blur.count, &options, &module));
    options.entry_name = "other";
    CHECK(tepui_module_read(context, blur.words, blur.count, &options, &module) == TEPUI_ERROR_ARGUMENT);
    SAYS(context, "no entry point");
    options = (tepui_module_options){.size = sizeof options, .flags = TEPUI_MODULE_ONE_STAGE, .execution_model = 5};
    OK(tepui_module_read(context, blur.words, blur.count, &options, &module));
    options.execution_model = 4;
    CHECK(tepui_module_read(context, blur.words, blur.count, &options, &module) == TEPUI_ERROR_ARGUMENT);
    SAYS(context, "stage");
    options.flags = 4;
    CHECK(tepui_module_read(context, blur.words, blur.count, &options, &module) == TEPUI_ERROR_ARGUMENT);
    SAYS(context, "flag");
}

static void every_cut_is_refused_with_its_place(tepui_context *context)
{
    tepui_module module = {7, 7};
    for (size_t count = 0; count < blur.count; count++) {
        CHECK(tepui_module_read(context, blur.words, count, NULL, &module) == TEPUI_ERROR_INVALID);
        SAYS(context, "word ");
    }
    CHECK(module.index == 7 && module.generation == 7);
}

static void stale_handles_are_a_status(tepui_context *context)
{
    tepui_module zeroed = {0, 0}, wild = {1000, 1}, destroyed = prepared_blur(context, 2);
    OK(tepui_module_destroy(context, destroyed));
    tepui_module before_reset = prepared_blur(context, 2);
    OK(tepui_context_reset(context));
    prepared_blur(context, 2);
    tepui_module stale[] = {zeroed, wild, destroyed, before_reset};
    for (int i = 0; i < 4; i++) {
        tepui_analysis analysis;
        uint32_t count;
        size_t needed;
        CHECK(tepui_module_destroy(context, stale[i]) == TEPUI_ERROR_HANDLE);
        CHECK(tepui_module_specialize(context, stale[i], 0, 1) == TEPUI_ERROR_HANDLE);
        CHECK(tepui_module_freeze_specializations(context, stale[i]) == TEPUI_ERROR_HANDLE);
        CHECK(tepui_module_run_pass(context, stale[i], "none", NULL) == TEPUI_ERROR_HANDLE);
        CHECK(tepui_module_write(context, stale[i], NULL, 0, &needed) == TEPUI_ERROR_HANDLE);
        CHECK(tepui_module_count_functions(context, stale[i], &count) == TEPUI_ERROR_HANDLE);
        CHECK(tepui_analysis_create(context, stale[i], 0, NULL, &analysis) == TEPUI_ERROR_HANDLE);
    }
}

static void null_pointers_are_a_status(tepui_context *context)
{
    tepui_module module = prepared_blur(context, 2);
    size_t needed;
    CHECK(tepui_module_read(NULL, blur.words, blur.count, NULL, &module) == TEPUI_ERROR_ARGUMENT);
    CHECK(tepui_module_read(context, NULL, blur.count, NULL, &module) == TEPUI_ERROR_ARGUMENT);
    CHECK(tepui_module_read(context, blur.words, blur.count, NULL, NULL) == TEPUI_ERROR_ARGUMENT);
    CHECK(tepui_module_run_pass(context, module, NULL, NULL) == TEPUI_ERROR_ARGUMENT);
    CHECK(tepui_module_write(context, module, NULL, 10, &needed) == TEPUI_ERROR_ARGUMENT);
    CHECK(tepui_module_write(context, module, NULL, 0, NULL) == TEPUI_ERROR_ARGUMENT);
    CHECK(tepui_module_count_functions(context, module, NULL) == TEPUI_ERROR_ARGUMENT);
}

static void a_clone_outlives_its_source(tepui_context *context)
{
    spirv expected, found[2];
    tepui_context *other;
    tepui_module copies[2];
    OK(tepui_context_create(NULL, &other));
    tepui_module module = prepared_blur(other, 2);
    OK(tepui_module_write(other, module, expected.words, MOST_WORDS, &expected.count));
    OK(tepui_module_clone(other, module, NULL, context, &copies[0]));
    CHECK(tepui_module_clone(context, module, NULL, other, &copies[1]) == TEPUI_ERROR_HANDLE);
    CHECK(tepui_module_clone(other, module, NULL, NULL, &copies[0]) == TEPUI_ERROR_ARGUMENT);
    CHECK(tepui_module_clone(NULL, module, NULL, context, &copies[0]) == TEPUI_ERROR_ARGUMENT);
    tepui_context_destroy(other);
    OK(tepui_module_clone(context, copies[0], NULL, context, &copies[1]));
    for (int i = 0; i < 2; i++) {
        OK(tepui_module_write(context, copies[i], found[i].words, MOST_WORDS, &found[i].count));
        OK(tepui_module_destroy(context, copies[i]));
        CHECK(same(&found[i], &expected));
    }
    CHECK(tepui_module_clone(context, copies[0], NULL, context, &module) == TEPUI_ERROR_HANDLE);
}

static void compaction_gives_memory_back(tepui_context *context)
{
    tepui_module module = prepared_blur(context, 2);
    size_t before = tepui_context_used_memory(context);
    OK(tepui_module_compact(context, module));
    CHECK(tepui_context_used_memory(context) < before * 2 / 3);
    OK(tepui_module_destroy(context, module));
    CHECK(tepui_context_used_memory(context) == 0);
    CHECK(tepui_module_compact(context, module) == TEPUI_ERROR_HANDLE);
}

const test module_tests[] = {
    TEST(a_clone_outlives_its_source),
    TEST(compaction_gives_memory_back),
    TEST(prepare_inlines_and_then_has_nothing_to_do),
    TEST(a_short_buffer_is_left_alone),
    TEST(either_byte_order_gives_the_same_words),
    TEST(an_entry_point_is_chosen_by_name),
    TEST(every_cut_is_refused_with_its_place),
    TEST(stale_handles_are_a_status),
    TEST(null_pointers_are_a_status),
    {NULL, NULL},
};
