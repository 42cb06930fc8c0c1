/* Linked with examples/analyze.c, it calls the other Rust library before that runs. */
#include <stdbool.h>
#include <stdlib.h>

bool neighbour_unwinds(void);

__attribute__((constructor)) static void call_neighbour(void)
{
    if (!neighbour_unwinds())
        abort();
}
