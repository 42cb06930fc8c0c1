/* Runs every test, and stops at the first that fails. */
#include <stdio.h>
#include <stdlib.h>

#include "test.h"

spirv blur;
static const char *running = "start";

void fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: %s: failed: %s\n", file, line, running, condition);
    exit(1);
}

void tepui_fault_report(const char *file, size_t file_length, uint32_t line)
{
    fprintf(stderr, "%s: internal fault at %.*s:%u\n", running, (int)file_length, file, (unsigned)line);
}

tepui_module prepared_blur(tepui_context *context, uint32_t radius)
{
    tepui_module module;
    OK(tepui_module_read(context, blur.words, blur.count, NULL, &module));
    OK(tepui_module_specialize(context, module, 0, radius));
    OK(tepui_module_run_pass(context, module, "prepare", NULL));
    return module;
}

int main(void)
{
    FILE *file = fopen("examples/blur.spv", "rb");
    CHECK(file != NULL);
    blur.count = fread(blur.words, sizeof *blur.words, MOST_WORDS, file);
    CHECK(feof(file));
    fclose(file);

    const test *lists[] = {context_tests, allocator_tests, module_tests, analysis_tests, interpreter_tests, cfg_tests, plan_tests,
                           host_tests,
                           target_tests, resolve_map_tests,
                           builder_tests, lower_returns_tests, view_tests, back_end_tests};
    int passed = 0;
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++) {
        for (const test *each = lists[list]; each->name; each++, passed++) {
            tepui_context *context;
            running = each->name;
            OK(tepui_context_create(NULL, &context));
            each->run(context);
            tepui_context_destroy(context);
        }
    }
    printf("%d passed, 0 failed\n", passed);
    return 0;
}
