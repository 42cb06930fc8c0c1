/* The part of the driver that uses Tepui. Each pass takes a function with gotos. */
#ifndef PASSES_H
#define PASSES_H

#include <tepui.h>

#include "ir.h"

/* A real driver would give up the pass, or the shader. */
#define TRY(context, call) ((call) == TEPUI_OK ? (void)0 : die(__FILE__, __LINE__, tepui_context_message(context)))

/* A function's graph, as Tepui takes it. */
typedef struct {
    tepui_cfg cfg;
    ir_block **blocks; /* by index */
    uint32_t *memory;
} graph;

/* adapter.c */
graph describe_graph(ir_function *function);
void free_graph(graph *described);
tepui_analysis analyze(tepui_context *context, ir_function *function, graph *described);

/* structurize.c: `flags` are TEPUI_PLAN_ flags. It says whether `repair_ssa` must follow. */
bool structurize(tepui_context *context, ir_function *function, uint32_t flags);
void repair_ssa(ir_function *function);

/* unroll.c: unrolls the first loop that it can, and gives how many copies of the body that made. */
unsigned unroll_loop(tepui_context *context, ir_function *function);

/* multiply.c: gives how many multiplies it made cheaper. */
unsigned reduce_multiplies(tepui_context *context, ir_function *function);

#endif
