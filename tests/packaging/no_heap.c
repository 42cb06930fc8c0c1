/* A library without the heap feature works on the caller's allocator. Reads a shader from standard input. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include <tepui.h>

static void *allocate(void *held, size_t size, size_t alignment)
{
    (void)alignment;
    *(size_t *)held += size;
    return malloc(size);
}

static void release(void *held, void *memory, size_t size)
{
    *(size_t *)held -= size;
    free(memory);
}

int main(void)
{
    static uint32_t words[4096];
    size_t held = 0, count = fread(words, sizeof *words, sizeof words / sizeof *words, stdin);
    tepui_context_options options = {.size = sizeof options, .user = &held, .allocate = allocate, .release = release};
    tepui_context *context;
    tepui_module module;
    assert(tepui_version() == TEPUI_VERSION && TEPUI_VERSION == MAJOR * 10000 + MINOR * 100 + PATCH);
    assert(tepui_context_create(NULL, &context) == TEPUI_ERROR_UNSUPPORTED);
    assert(tepui_context_create(&options, &context) == TEPUI_OK);
    assert(tepui_module_read(context, words, count, NULL, &module) == TEPUI_OK);
    assert(tepui_module_run_pass(context, module, "prepare", NULL) == TEPUI_OK);
    assert(held > tepui_context_peak_memory(context));
    tepui_context_destroy(context);
    assert(held == 0);
    return 0;
}
