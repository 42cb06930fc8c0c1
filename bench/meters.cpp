// Measures time and memory.
#include <cstdlib>
#include <ctime>
#include <malloc.h>

#include "bench.h"

static double now()
{
    timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

// It is a system call, which would be most of the time of a walk over a small shader.
static const double clock_cost = [] {
    Best best;
    for (int tries = 0; tries < 1000; tries++) {
        double start = now();
        best.offer(now() - start);
    }
    return best.seconds;
}();

Stopwatch::Stopwatch() : start(now()) {}

double Stopwatch::lap()
{
    double before = start;
    start = now();
    return std::max(start - before - clock_cost, 0.0);
}

// Only a run that is not timed pays for the counting.
static bool is_counting;
static ptrdiff_t held, peak;

void *operator new(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        abort();
    if (is_counting)
        peak = std::max(peak, held += malloc_usable_size(memory));
    return memory;
}

void operator delete(void *memory) noexcept
{
    if (is_counting)
        held -= malloc_usable_size(memory);
    free(memory);
}

void operator delete(void *memory, size_t) noexcept
{
    operator delete(memory);
}

size_t peak_of(const std::function<void()> &work)
{
    held = peak = 0, is_counting = true;
    work();
    is_counting = false;
    return peak;
}
