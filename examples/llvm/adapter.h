/* Lets Tepui analyze a function of LLVM IR where it lies. */
#ifndef ADAPTER_H
#define ADAPTER_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <tepui.h>

#ifdef __cplusplus
extern "C" {
#endif

/* LLVM's blocks have no numbers, so the adapter gives them some. */
typedef struct {
    LLVMTargetDataRef layout;
    uint32_t block_count, entry;
    /* By number, which is in the order of their addresses. */
    LLVMBasicBlockRef *blocks;
} llvm_function;

/* Fills in `function`, which must stay where it is while the analysis lives. Free its `blocks` after that. */
tepui_status llvm_analyze(tepui_context *context, LLVMValueRef code, llvm_function *function, tepui_analysis *analysis);

/* The width of a component, or zero for a type that Tepui cannot be asked about. */
unsigned llvm_bits(const llvm_function *function, LLVMValueRef value);

/* What the adapter's files share. */
uint32_t llvm_block_number(const llvm_function *function, LLVMBasicBlockRef block);
tepui_host_source llvm_source(LLVMValueRef value, uint32_t component);
void llvm_describe(void *user, uint64_t id, uint32_t component, tepui_host_value *out);
uint32_t llvm_wrap_flags(LLVMValueRef value);

#ifdef __cplusplus
}
#endif

#endif
