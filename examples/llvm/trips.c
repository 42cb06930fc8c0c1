/* Prints the trip count of each loop in a module of LLVM IR, which Tepui analyzes in place.
 *
 *   make build/llvm-trips
 *   clang-15 -O1 -S -emit-llvm -fno-discard-value-names tests/loops/counters.c && build/llvm-trips counters.ll
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>

#include "adapter.h"

static tepui_context *context;

static void check(tepui_status status)
{
    if (status != TEPUI_OK) {
        fprintf(stderr, "llvm-trips: %s\n", tepui_context_message(context));
        exit(1);
    }
}

/* An instruction that can have no value never runs. */
static bool is_dead(const llvm_function *function, tepui_analysis analysis, uint32_t block)
{
    LLVMValueRef value = LLVMGetFirstInstruction(function->blocks[block]);
    for (; value; value = LLVMGetNextInstruction(value)) {
        tepui_range range = {.size = sizeof range};
        if (llvm_bits(function, value) == 0)
            continue;
        check(tepui_analysis_get_range(context, analysis, (uintptr_t)value, 0, block, 0, &range));
        if (range.kind == TEPUI_RANGE_EMPTY)
            return true;
    }
    return false;
}

static void print_loops(LLVMValueRef code)
{
    llvm_function function;
    tepui_analysis analysis;
    uint32_t count;
    size_t length;
    check(llvm_analyze(context, code, &function, &analysis));
    check(tepui_analysis_count_loops(context, analysis, &count));
    for (uint32_t number = 0; number < count; number++) {
        tepui_loop loop = {.size = sizeof loop};
        check(tepui_analysis_get_loop(context, analysis, number, &loop));
        printf("%s %%%s: ", LLVMGetValueName2(code, &length), LLVMGetBasicBlockName(function.blocks[loop.header]));
        if (is_dead(&function, analysis, loop.header))
            printf("dead\n");
        else if (loop.trip_kind == TEPUI_TRIPS_UNKNOWN)
            printf("unknown\n");
        else
            printf("%s %" PRIu64 "\n", loop.trip_kind == TEPUI_TRIPS_EXACT ? "exact" : "max", loop.trip_count);
    }
    check(tepui_analysis_destroy(context, analysis));
    free(function.blocks);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: llvm-trips MODULE.ll\n");
        return 2;
    }
    LLVMContextRef llvm = LLVMContextCreate();
    LLVMMemoryBufferRef file;
    LLVMModuleRef module;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(argv[1], &file, &message) ||
        LLVMParseIRInContext(llvm, file, &module, &message) ||
        LLVMVerifyModule(module, LLVMReturnStatusAction, &message)) {
        fprintf(stderr, "%s: %s\n", argv[1], message);
        return 1;
    }
    LLVMDisposeMessage(message);

    check(tepui_context_create(NULL, &context));
    for (LLVMValueRef code = LLVMGetFirstFunction(module); code; code = LLVMGetNextFunction(code)) {
        if (!LLVMIsDeclaration(code))
            print_loops(code);
    }
    tepui_context_destroy(context);
    LLVMContextDispose(llvm);
    return 0;
}
