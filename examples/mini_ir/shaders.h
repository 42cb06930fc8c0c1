/* The functions that the example compiles. */
#ifndef SHADERS_H
#define SHADERS_H

#include "passes.h"

uint32_t random_below(uint64_t *seed, uint32_t limit);

/* for (i = start; i < limit; i += step) { sum += i * invocation; if (i == uniform.y) break; output sum; }
 * output (i, sum) * 8 */
ir_function *build_search(uint32_t start, uint32_t limit, uint32_t step);

/* Random arithmetic on a random graph, with switches, parallel edges, several exits and irreducible cycles. */
ir_function *build_random(tepui_context *context, uint64_t seed);

/* Names random merge and continue blocks, among those that Tepui can obey. */
void name_random_merges(tepui_context *context, ir_function *function, uint64_t seed);

#endif
