// The one thing that the adapter needs and LLVM 15's C API lacks.
#include <llvm/IR/Operator.h>

#include "adapter.h"

uint32_t llvm_wrap_flags(LLVMValueRef value)
{
    const auto *operation = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(llvm::unwrap(value));
    if (!operation)
        return 0;
    return (operation->hasNoSignedWrap() ? TEPUI_HOST_NO_SIGNED_WRAP : 0) |
           (operation->hasNoUnsignedWrap() ? TEPUI_HOST_NO_UNSIGNED_WRAP : 0);
}
