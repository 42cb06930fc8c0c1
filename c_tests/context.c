/* Contexts: their memory, their options and their independence. */
#include <pthread.h>

#include "test.h"

tepui_status compile(tepui_context *context, spirv *out, uint32_t *indices)
{
    tepui_module module;
    tepui_analysis analysis;
    tepui_status status = tepui_module_read(context, blur.words, blur.count, NULL, &module);
    status = status ? status : tepui_module_freeze_specializations(context, module);
    status = status ? status : tepui_module_run_pass(context, module, "prepare", NULL);
    status = status ? status : tepui_analysis_create(context, module, 0, NULL, &analysis);
    status = status ? status : tepui_analysis_count_indices(context, analysis, indices);
    return status ? status : tepui_module_write(context, module, out->words, MOST_WORDS, &out->count);
}

bool same(const spirv *a, const spirv *b)
{
    return a->count == b->count && memcmp(a->words, b->words, a->count * sizeof *a->words) == 0;
}

static void versions_agree(tepui_context *context)
{
    (void)context;
    CHECK(tepui_version() == TEPUI_VERSION);
}

static void the_heap_keeps_to_its_limit(tepui_context *context)
{
    spirv out;
    uint32_t indices;
    tepui_context_options options = {.size = sizeof options, .memory_limit = 4000};
    OK(tepui_context_create(&options, &context));
    CHECK(compile(context, &out, &indices) == TEPUI_ERROR_OUT_OF_MEMORY);
    CHECK(tepui_context_peak_memory(context) <= 4000);
    tepui_context_destroy(context);
}

static void memory_is_reused(tepui_context *context)
{
    OK(tepui_module_destroy(context, prepared_blur(context, 2)));
    size_t peak = tepui_context_peak_memory(context);
    for (int round = 0; round < 20; round++)
        OK(tepui_module_destroy(context, prepared_blur(context, 2)));
    CHECK(tepui_context_peak_memory(context) == peak);
}

static void options_may_be_shorter_or_longer(tepui_context *context)
{
    tepui_context_options older = {.size = sizeof(size_t), .memory_limit = 1};
    OK(tepui_context_create(&older, &context));
    prepared_blur(context, 2);
    tepui_context_destroy(context);

    struct {
        tepui_context_options known;
        size_t later;
    } newer = {{.size = sizeof newer}, 0};
    OK(tepui_context_create(&newer.known, &context));
    tepui_context_destroy(context);
    newer.later = 1;
    CHECK(tepui_context_create(&newer.known, &context) == TEPUI_ERROR_UNSUPPORTED);
    older.size = 0;
    CHECK(tepui_context_create(&older, &context) == TEPUI_ERROR_ARGUMENT);
}

static void null_is_a_status(tepui_context *context)
{
    tepui_context_options no_buffer = {.size = sizeof no_buffer, .buffer_size = 4096};
    CHECK(*tepui_context_message(context) == 0);
    CHECK(tepui_context_create(&no_buffer, &context) == TEPUI_ERROR_ARGUMENT);
    CHECK(tepui_context_create(NULL, NULL) == TEPUI_ERROR_ARGUMENT);
    CHECK(tepui_context_reset(NULL) == TEPUI_ERROR_ARGUMENT);
    CHECK(tepui_context_peak_memory(NULL) == 0);
    SAYS(NULL, "null");
    tepui_context_destroy(NULL);
}

static void *compile_alone(void *out)
{
    tepui_context *context;
    uint32_t indices;
    OK(tepui_context_create(NULL, &context));
    OK(compile(context, out, &indices));
    tepui_context_destroy(context);
    return NULL;
}

static void threads_share_nothing(tepui_context *context)
{
    spirv expected, found[8];
    pthread_t threads[8];
    uint32_t indices;
    OK(compile(context, &expected, &indices));
    for (int i = 0; i < 8; i++)
        CHECK(pthread_create(&threads[i], NULL, compile_alone, &found[i]) == 0);
    for (int i = 0; i < 8; i++)
        CHECK(pthread_join(threads[i], NULL) == 0 && same(&found[i], &expected));
}

const test context_tests[] = {
    TEST(versions_agree),
    TEST(the_heap_keeps_to_its_limit),
    TEST(memory_is_reused),
    TEST(options_may_be_shorter_or_longer),
    TEST(null_is_a_status),
    TEST(threads_share_nothing),
    {NULL, NULL},
};
