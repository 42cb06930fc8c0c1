/* sweeps SPACING PASS...
 *
 * With a spacing of 1, it tries every way in which a buffer can be too small. A larger one leaves gaps of up to so many
 * bytes, which is for valgrind. */
#include <stdlib.h>

#include "sweep.h"

enum { MOST_KEPT = 1 << 18, BUDGETS = 64, FENCE = 64, FENCE_BYTE = 0xA5 };

static size_t spacing, sweeps, runs;

static struct {
    const char *name;
    job *run;
    const void *input;
    size_t size;
    uint64_t budget;
    unsigned char expected[MOST_KEPT], found[MOST_KEPT];
    size_t expected_length;
} current = {.name = "start"};

void fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: %s, with %zu bytes and a budget of %llu: failed: %s\n", file, line, current.name,
            current.size, (unsigned long long)current.budget, condition);
    exit(1);
}

void tepui_fault_report(const char *file, size_t file_length, uint32_t line)
{
    (void)file_length;
    fail(file, (int)line, "an internal fault");
}

bool is_shortage(tepui_status status)
{
    return status == TEPUI_ERROR_OUT_OF_MEMORY || status == TEPUI_ERROR_OUT_OF_WORK;
}

void limit_work(trial *t)
{
    OK(tepui_context_set_work_budget(t->context, t->budget));
    t->is_limited = true;
}

tepui_status after_call(trial *t, tepui_status status)
{
    if (t->is_limited && tepui_context_used_work(t->context) > t->work)
        t->work = tepui_context_used_work(t->context);
    if (is_shortage(status))
        SAYS(t->context, status == TEPUI_ERROR_OUT_OF_MEMORY ? "out of memory" : "out of work");
    return status;
}

void keep(trial *t, const void *bytes, size_t length)
{
    CHECK(length <= MOST_KEPT - t->length);
    memcpy(t->kept + t->length, bytes, length);
    t->length += length;
}

/* Runs the job, resets the context, and returns whether the job came to its end. */
static bool attempt(trial *t, tepui_status shortage)
{
    t->kept = current.found, t->length = 0, runs++;
    tepui_status status = current.run(t, current.input);
    CHECK(status == TEPUI_OK ? t->length == current.expected_length : status == shortage);
    CHECK(t->length <= current.expected_length && memcmp(current.found, current.expected, t->length) == 0);
    OK(tepui_context_set_work_budget(t->context, 0));
    OK(tepui_context_reset(t->context));
    CHECK(tepui_context_used_memory(t->context) == 0);
    return status == TEPUI_OK;
}

typedef struct {
    size_t size, peak;
    bool has_context, is_enough;
} outcome;

static outcome in_buffer(size_t size)
{
    /* Its address is odd, and a fence lies on either side. */
    unsigned char *block = malloc(size + 2 * FENCE + 1), *buffer = block + FENCE + 1;
    tepui_context_options options = {.size = sizeof options, .buffer = buffer, .buffer_size = size};
    outcome result = {.size = current.size = size};
    trial t = {0};
    memset(block, FENCE_BYTE, FENCE + 1), memset(buffer + size, FENCE_BYTE, FENCE);
    tepui_status status = tepui_context_create(&options, &t.context);
    CHECK(status == TEPUI_OK || (status == TEPUI_ERROR_OUT_OF_MEMORY && t.context == NULL));
    if ((result.has_context = status == TEPUI_OK)) {
        result.is_enough = attempt(&t, TEPUI_ERROR_OUT_OF_MEMORY);
        result.peak = tepui_context_peak_memory(t.context);
        size_t length = t.length;
        CHECK(attempt(&t, TEPUI_ERROR_OUT_OF_MEMORY) == result.is_enough && t.length == length);
        CHECK(tepui_context_peak_memory(t.context) == result.peak);
    }
    tepui_context_destroy(t.context);
    for (size_t at = 0; at < FENCE; at++)
        CHECK(block[at + 1] == FENCE_BYTE && buffer[size + at] == FENCE_BYTE);
    free(block);
    return result;
}

/* A run that gets an allocation which a smaller buffer refuses has a higher peak. So where two sizes give one peak,
 * all between them run alike, and need not be tried. */
static void between(outcome low, outcome high)
{
    bool is_alike = low.peak == high.peak && low.has_context == high.has_context && low.is_enough == high.is_enough;
    if (is_alike || high.size - low.size <= spacing)
        return;
    outcome middle = in_buffer(low.size + (high.size - low.size) / 2);
    between(low, middle);
    between(middle, high);
}

/* A small buffer can only refuse an allocation that would make a new peak. A budget of work can refuse any. */
static void on_budgets(tepui_context *heap, uint64_t enough)
{
    uint64_t step = 1 + enough / (spacing == 1 ? BUDGETS : 3);
    for (current.budget = 1; current.budget < enough; current.budget += step)
        attempt(&(trial){.context = heap, .budget = current.budget}, TEPUI_ERROR_OUT_OF_WORK);
    current.budget = 0;
    CHECK(attempt(&(trial){.context = heap}, TEPUI_OK));
}

void sweep(const char *name, job *run, const void *input)
{
    trial heap = {.kept = current.expected};
    current.name = name, current.run = run, current.input = input, current.size = 0, sweeps++;
    OK(tepui_context_create(NULL, &heap.context));
    OK(run(&heap, input));
    CHECK(heap.length > 0 && heap.is_limited);
    current.expected_length = heap.length;
    size_t peak = tepui_context_peak_memory(heap.context);
    OK(tepui_context_set_work_budget(heap.context, 0));
    OK(tepui_context_reset(heap.context));
    on_budgets(heap.context, heap.work);
    tepui_context_destroy(heap.context);

    outcome none = in_buffer(0), plenty = in_buffer(2 * peak + 4096);
    CHECK(!none.is_enough && plenty.is_enough);
    between(none, plenty);
}

char *file_contents(const char *path, size_t *length)
{
    FILE *file = fopen(path, "rb");
    char *contents = calloc(1, MOST_KEPT);
    CHECK(file != NULL);
    *length = fread(contents, 1, MOST_KEPT - 1, file);
    CHECK(feof(file));
    fclose(file);
    return contents;
}

int main(int count, char **arguments)
{
    CHECK(count > 2 && atoi(arguments[1]) > 0);
    spacing = (size_t)atoi(arguments[1]);
    sweep_modules();
    sweep_analyses();
    sweep_builder();
    for (int at = 2; at < count; at++)
        sweep_pass(arguments[at]);
    printf("%zu sweeps hold, in %zu runs\n", sweeps, runs);
    return 0;
}
