/* Loads a SPIR-V shader, prepares it, and prints its loops and the ranges of its indices, with no heap.
 *
 *   cc -Iinclude examples/analyze.c build/libtepui.a -o analyze && ./analyze shader.spv
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <tepui.h>

static uint32_t words[1 << 18];
static unsigned char memory[16 << 20];
static tepui_context *context;

static void check(tepui_status status)
{
    if (status != TEPUI_OK) {
        fprintf(stderr, "analyze: %s\n", tepui_context_message(context));
        exit(1);
    }
}

static void print_place(const char *file, uint32_t line)
{
    if (file)
        printf("  %s:%" PRIu32 ": ", file, line);
    else
        printf("  ");
}

static void print_loops(tepui_analysis analysis)
{
    uint32_t count;
    check(tepui_analysis_count_loops(context, analysis, &count));
    for (uint32_t i = 0; i < count; i++) {
        tepui_loop loop = {.size = sizeof loop};
        check(tepui_analysis_get_loop(context, analysis, i, &loop));
        print_place(loop.file, loop.line);
        if (loop.trip_kind == TEPUI_TRIPS_UNKNOWN)
            printf("loop with no known bound\n");
        else
            printf("loop of %s %" PRIu64 " trips\n", loop.trip_kind == TEPUI_TRIPS_EXACT ? "exactly" : "at most",
                   loop.trip_count);
    }
}

static void print_indices(tepui_analysis analysis)
{
    uint32_t count;
    check(tepui_analysis_count_indices(context, analysis, &count));
    for (uint32_t i = 0; i < count; i++) {
        tepui_index index = {.size = sizeof index};
        tepui_range range = {.size = sizeof range};
        check(tepui_analysis_get_index(context, analysis, i, &index));
        check(tepui_analysis_get_range(context, analysis, index.value, 0, index.block, 0, &range));
        print_place(index.file, index.line);
        printf("index into %s[%" PRIu64 "] is %" PRId64 " to %" PRId64 ": %s\n", index.name ? index.name : "",
               index.length, range.signed_min, range.signed_max, index.is_in_bounds ? "in bounds" : "needs a check");
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: analyze SHADER.spv\n");
        return 2;
    }
    FILE *file = fopen(argv[1], "rb");
    size_t word_count = file ? fread(words, sizeof *words, sizeof words / sizeof *words, file) : 0;
    if (!file || ferror(file)) {
        perror(argv[1]);
        return 1;
    }
    if (!feof(file)) {
        fprintf(stderr, "%s: this example takes less than %zu bytes\n", argv[1], sizeof words);
        return 1;
    }
    fclose(file);

    tepui_context_options options = {.size = sizeof options, .buffer = memory, .buffer_size = sizeof memory};
    tepui_module module;
    uint32_t function_count;
    check(tepui_context_create(&options, &context));
    check(tepui_module_read(context, words, word_count, NULL, &module));
    check(tepui_module_freeze_specializations(context, module));
    check(tepui_module_run_pass(context, module, "prepare", NULL));
    check(tepui_module_count_functions(context, module, &function_count));
    for (uint32_t function = 0; function < function_count; function++) {
        tepui_analysis analysis;
        const char *name;
        check(tepui_analysis_create(context, module, function, NULL, &analysis));
        check(tepui_analysis_get_name(context, analysis, &name));
        printf("%s\n", name ? name : "a function with no name");
        print_loops(analysis);
        print_indices(analysis);
        check(tepui_analysis_destroy(context, analysis));
    }
    fprintf(stderr, "%zu bytes of the buffer were needed\n", tepui_context_peak_memory(context));
    tepui_context_destroy(context);
    return 0;
}
