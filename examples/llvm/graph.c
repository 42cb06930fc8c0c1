/* Gives Tepui the control flow of an LLVM function: its edges, what chooses between them, and what phis take. */
#include <stdlib.h>

#include "adapter.h"

static int by_address(const void *left, const void *right)
{
    uintptr_t first = (uintptr_t)*(const LLVMBasicBlockRef *)left;
    uintptr_t second = (uintptr_t)*(const LLVMBasicBlockRef *)right;
    return (first > second) - (first < second);
}

uint32_t llvm_block_number(const llvm_function *function, LLVMBasicBlockRef block)
{
    const LLVMBasicBlockRef *found = bsearch(&block, function->blocks, function->block_count, sizeof block, by_address);
    return found - function->blocks;
}

static LLVMValueRef terminator(const llvm_function *function, uint32_t block)
{
    return LLVMGetBasicBlockTerminator(function->blocks[block]);
}

static void phi_source(void *user, uint64_t id, uint32_t component, uint32_t predecessor, uint32_t successor,
                       tepui_host_source *out)
{
    const llvm_function *function = user;
    LLVMValueRef phi = (LLVMValueRef)(uintptr_t)id;
    unsigned at = 0;
    (void)successor; /* LLVM's parallel edges all bring the same value. */
    while (LLVMGetIncomingBlock(phi, at) != function->blocks[predecessor])
        at++;
    *out = llvm_source(LLVMGetIncomingValue(phi, at), component);
}

static bool condition(void *user, uint32_t block, tepui_host_source *out)
{
    LLVMValueRef end = terminator(user, block), chooser = NULL;
    if (LLVMIsABranchInst(end) && LLVMIsConditional(end))
        chooser = LLVMGetCondition(end);
    else if (LLVMIsASwitchInst(end))
        chooser = LLVMGetOperand(end, 0);
    if (!chooser || llvm_bits(user, chooser) == 0)
        return false;
    *out = llvm_source(chooser, 0);
    return true;
}

/* A switch's operands are its selector and default, then a value and a target for each case. */
static uint64_t case_value(void *user, uint32_t block, uint32_t successor)
{
    return LLVMConstIntGetZExtValue(LLVMGetOperand(terminator(user, block), 2 * successor));
}

tepui_status llvm_analyze(tepui_context *context, LLVMValueRef code, llvm_function *function, tepui_analysis *analysis)
{
    uint32_t block_count = LLVMCountBasicBlocks(code), edge_count = 0, value_count = LLVMCountParams(code);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(code); block; block = LLVMGetNextBasicBlock(block)) {
        edge_count += LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block));
        for (LLVMValueRef value = LLVMGetFirstInstruction(block); value; value = LLVMGetNextInstruction(value))
            value_count++;
    }
    *function = (llvm_function){.layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(code)),
                                .block_count = block_count,
                                .blocks = malloc(block_count * sizeof *function->blocks)};
    uint32_t *offsets = malloc((2 * block_count + 1 + edge_count) * sizeof *offsets);
    if (!function->blocks || !offsets) {
        free(offsets);
        return TEPUI_ERROR_OUT_OF_MEMORY;
    }
    LLVMGetBasicBlocks(code, function->blocks);
    qsort(function->blocks, block_count, sizeof *function->blocks, by_address);
    function->entry = llvm_block_number(function, LLVMGetEntryBasicBlock(code));

    /* LLVM orders successors as Tepui does: the true edge first, or the default. */
    uint32_t *flags = offsets + block_count + 1, *successors = flags + block_count;
    offsets[0] = 0;
    for (uint32_t block = 0; block < block_count; block++) {
        LLVMValueRef end = terminator(function, block);
        flags[block] = LLVMIsASwitchInst(end) ? TEPUI_CFG_BLOCK_SWITCH : 0;
        offsets[block + 1] = offsets[block] + LLVMGetNumSuccessors(end);
        for (uint32_t edge = offsets[block]; edge < offsets[block + 1]; edge++)
            successors[edge] = llvm_block_number(function, LLVMGetSuccessor(end, edge - offsets[block]));
    }

    tepui_cfg cfg = {.size = sizeof cfg,
                     .block_count = block_count,
                     .entry = function->entry,
                     .successor_offsets = offsets,
                     .successors = successors,
                     .block_flags = flags};
    tepui_host host = {.size = sizeof host,
                       .user = function,
                       .describe = llvm_describe,
                       .phi_source = phi_source,
                       .condition = condition,
                       .case_value = case_value,
                       .value_count = value_count};
    tepui_status status = tepui_host_analyze(context, &cfg, &host, analysis);
    free(offsets);
    return status;
}
