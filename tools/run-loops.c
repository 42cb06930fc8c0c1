/* Runs generated functions on seeded arguments, and prints what their loops did. tools/checks/loop_runs.py links it.
 *
 * `checked_functions` are the same functions, built to trap on undefined behaviour. Each goes first, and the real one
 * is stopped at the last call of `use` that came before the trap.
 */
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 30, MOST_USES = 1200, MOST_LOOPS = 1 << 16 };

typedef void function(long, long, long);
extern function *const functions[], *const checked_functions[];

static struct {
    bool has_run, is_running;
    unsigned long trips, most, fewest_when_left;
} loops[MOST_LOOPS];
static unsigned loop_count;

static sigjmp_buf stop;
static unsigned long uses, allowed_uses;
static uint64_t state;

/* SplitMix64. */
long next(void)
{
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

void use(long value)
{
    (void)value;
    if (++uses == allowed_uses)
        siglongjmp(stop, 1);
}

static void trap(int signal)
{
    siglongjmp(stop, signal);
}

static void note_end(unsigned loop)
{
    if (loops[loop].is_running && loops[loop].trips < loops[loop].fewest_when_left)
        loops[loop].fewest_when_left = loops[loop].trips;
}

/* Each loop's header calls this, with the trips since the loop was entered. */
void observe(unsigned loop, unsigned long trips)
{
    if (trips == 0)
        note_end(loop);
    if (!loops[loop].has_run)
        loops[loop].fewest_when_left = ULONG_MAX;
    if (trips > loops[loop].most)
        loops[loop].most = trips;
    if (loop >= loop_count)
        loop_count = loop + 1;
    loops[loop].has_run = loops[loop].is_running = true;
    loops[loop].trips = trips;
}

/* Small, or near a power of two at which some type ends. */
static long argument(void)
{
    static const int widths[] = {7, 8, 15, 16, 31, 32, 63};
    unsigned long choice = next(), small = next() % (choice & 1 ? 120 : 4);
    return choice & 6 ? small : small + (1ul << widths[(choice >> 3) % 7]);
}

static bool returns(function *run, uint64_t seed, unsigned long most_uses)
{
    state = seed, uses = 0, allowed_uses = most_uses;
    if (sigsetjmp(stop, true))
        return false;
    long a = argument(), b = argument(), c = argument();
    run(a, b, c);
    return true;
}

int main(void)
{
    sigaction(SIGILL, &(struct sigaction){.sa_handler = trap}, NULL);
    for (uint64_t at = 0; functions[at]; at++) {
        for (uint64_t seed = at * ROUNDS; seed < (at + 1) * ROUNDS; seed++) {
            bool is_whole = returns(checked_functions[at], seed, MOST_USES);
            if (is_whole || uses > 0)
                returns(functions[at], seed, is_whole ? MOST_USES : uses);
            for (unsigned loop = 0; loop < loop_count; loop++) {
                if (is_whole)
                    note_end(loop);
                loops[loop].is_running = false;
            }
        }
    }
    for (unsigned loop = 0; loop < loop_count; loop++) {
        if (loops[loop].has_run)
            printf("%u %lu %lu\n", loop, loops[loop].fewest_when_left, loops[loop].most);
    }
    return 0;
}
