/* Says what each value of LLVM IR computes. Whatever is left out here is unknown, which is always safe. */
#include <string.h>

#include "adapter.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A value's id is its address. An address computation takes several operations, so the low bits number its parts. */
enum { WHOLE, INDEXED_BASE, SCALED_INDEX, WIDE_INDEX, PART_MASK = 3 };

static const uint32_t by_opcode[] = {
    [LLVMAdd] = TEPUI_OP_IADD,          [LLVMSub] = TEPUI_OP_ISUB,          [LLVMMul] = TEPUI_OP_IMUL,
    [LLVMUDiv] = TEPUI_OP_UDIV,         [LLVMSDiv] = TEPUI_OP_SDIV,         [LLVMURem] = TEPUI_OP_UMOD,
    [LLVMSRem] = TEPUI_OP_SREM,         [LLVMShl] = TEPUI_OP_SHL,           [LLVMLShr] = TEPUI_OP_USHR,
    [LLVMAShr] = TEPUI_OP_SSHR,         [LLVMAnd] = TEPUI_OP_AND,           [LLVMOr] = TEPUI_OP_OR,
    [LLVMXor] = TEPUI_OP_XOR,           [LLVMFNeg] = TEPUI_OP_FNEG,         [LLVMFAdd] = TEPUI_OP_FADD,
    [LLVMFSub] = TEPUI_OP_FSUB,         [LLVMFMul] = TEPUI_OP_FMUL,         [LLVMFDiv] = TEPUI_OP_FDIV,
    [LLVMTrunc] = TEPUI_OP_UCONVERT,    [LLVMZExt] = TEPUI_OP_UCONVERT,     [LLVMSExt] = TEPUI_OP_SCONVERT,
    [LLVMPtrToInt] = TEPUI_OP_UCONVERT, [LLVMIntToPtr] = TEPUI_OP_UCONVERT, [LLVMFPToUI] = TEPUI_OP_F_TO_U,
    [LLVMFPToSI] = TEPUI_OP_F_TO_S,     [LLVMUIToFP] = TEPUI_OP_U_TO_F,     [LLVMSIToFP] = TEPUI_OP_S_TO_F,
    [LLVMFPTrunc] = TEPUI_OP_FCONVERT,  [LLVMFPExt] = TEPUI_OP_FCONVERT,    [LLVMSelect] = TEPUI_OP_SELECT,
};

static const uint32_t by_int_predicate[] = {
    [LLVMIntEQ] = TEPUI_OP_IEQ,  [LLVMIntNE] = TEPUI_OP_INE,  [LLVMIntUGT] = TEPUI_OP_UGT, [LLVMIntUGE] = TEPUI_OP_UGE,
    [LLVMIntULT] = TEPUI_OP_ULT, [LLVMIntULE] = TEPUI_OP_ULE, [LLVMIntSGT] = TEPUI_OP_SGT, [LLVMIntSGE] = TEPUI_OP_SGE,
    [LLVMIntSLT] = TEPUI_OP_SLT, [LLVMIntSLE] = TEPUI_OP_SLE,
};

/* Each unordered predicate is the ordered one plus LLVMRealUNO. */
static const uint32_t by_ordered_predicate[LLVMRealUNO] = {
    [LLVMRealOEQ] = TEPUI_OP_FEQ, [LLVMRealOGT] = TEPUI_OP_FGT, [LLVMRealOGE] = TEPUI_OP_FGE,
    [LLVMRealOLT] = TEPUI_OP_FLT, [LLVMRealOLE] = TEPUI_OP_FLE, [LLVMRealONE] = TEPUI_OP_FNE,
};

static const struct {
    const char *prefix;
    uint32_t op;
} intrinsics[] = {
    {"llvm.umin.", TEPUI_OP_UMIN},   {"llvm.umax.", TEPUI_OP_UMAX},     {"llvm.smin.", TEPUI_OP_SMIN},
    {"llvm.smax.", TEPUI_OP_SMAX},   {"llvm.abs.", TEPUI_OP_SABS},      {"llvm.ctpop.", TEPUI_OP_BIT_COUNT},
    {"llvm.fabs.", TEPUI_OP_FABS},   {"llvm.floor.", TEPUI_OP_FFLOOR},  {"llvm.ceil.", TEPUI_OP_FCEIL},
    {"llvm.fmuladd.", TEPUI_OP_FMA}, {"llvm.minnum.", TEPUI_OP_FMIN},   {"llvm.maxnum.", TEPUI_OP_FMAX},
};

static unsigned components_of(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

unsigned llvm_bits(const llvm_function *function, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind && components_of(value) <= 16)
        type = LLVMGetElementType(type);
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind:
    case LLVMPointerTypeKind:
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind: {
        unsigned long long bits = LLVMSizeOfTypeInBits(function->layout, type);
        return bits <= 64 ? bits : 0;
    }
    default:
        return 0;
    }
}

tepui_host_source llvm_source(LLVMValueRef value, uint32_t component)
{
    /* A select of vectors may have one condition for all. */
    return (tepui_host_source){.value = (uintptr_t)value, .component = components_of(value) > 1 ? component : 0};
}

static void set(tepui_host_value *out, uint32_t op, tepui_host_source first, tepui_host_source second)
{
    out->op = op;
    out->sources[0] = first;
    out->sources[1] = second;
}

static void set_copy(tepui_host_value *out, LLVMValueRef value, uint32_t component)
{
    out->op = TEPUI_OP_COPY;
    out->sources[0] = llvm_source(value, component);
}

/* Returns whether it is a number, or a vector of them. */
static bool describe_literal(LLVMValueRef value, uint32_t component, tepui_host_value *out)
{
    if (LLVMIsUndef(value)) {
        out->op = TEPUI_OP_UNDEFINED;
    } else if (LLVMIsNull(value)) {
        out->op = TEPUI_OP_CONSTANT;
    } else if (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)) {
        LLVMTypeRef integer = LLVMIntTypeInContext(LLVMGetTypeContext(LLVMTypeOf(value)), out->bits);
        out->op = TEPUI_OP_CONSTANT;
        out->constant = LLVMConstIntGetZExtValue(LLVMConstBitCast(value, integer));
    } else if (LLVMIsAConstantDataVector(value) || LLVMIsAConstantVector(value)) {
        set_copy(out, LLVMGetAggregateElement(value, component), 0);
    }
    return out->op != TEPUI_OP_UNKNOWN;
}

/* A scalar getelementptr with at most one index that is no constant is `base + index * stride + offset`. */
static void describe_address(const llvm_function *function, LLVMValueRef value, unsigned part, tepui_host_value *out)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(value);
    LLVMValueRef variable = NULL;
    uint64_t stride = 0, offset = 0;
    for (int at = 1; at < LLVMGetNumOperands(value); at++) {
        LLVMValueRef index = LLVMGetOperand(value, at);
        if (at > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset += LLVMOffsetOfElement(function->layout, type, LLVMConstIntGetZExtValue(index));
            type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
            continue;
        }
        type = at > 1 ? LLVMGetElementType(type) : type;
        if (LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind || (variable && !LLVMIsAConstantInt(index)))
            return;
        if (LLVMIsAConstantInt(index))
            offset += LLVMConstIntGetSExtValue(index) * LLVMABISizeOfType(function->layout, type);
        else
            variable = index, stride = LLVMABISizeOfType(function->layout, type);
    }
    tepui_host_source base = llvm_source(LLVMGetOperand(value, 0), 0), none = {0};
    tepui_host_source next_part = {.value = (uintptr_t)value + part + 1};
    if (part == WHOLE && variable && offset == 0)
        set(out, TEPUI_OP_COPY, next_part, none);
    else if (part == WHOLE)
        set(out, TEPUI_OP_IADD, variable ? next_part : base, (tepui_host_source){offset, 0, out->bits});
    else if (part == INDEXED_BASE)
        set(out, TEPUI_OP_IADD, base, next_part);
    else if (part == SCALED_INDEX)
        set(out, TEPUI_OP_IMUL, next_part, (tepui_host_source){stride, 0, out->bits});
    else
        set(out, TEPUI_OP_SCONVERT, llvm_source(variable, 0), none);
    /* An address that stays within its object cannot pass the end of memory. */
    if (!variable && LLVMIsInBounds(value) && offset >> (out->bits - 1) == 0)
        out->flags = TEPUI_HOST_NO_UNSIGNED_WRAP;
}

static void describe_call(LLVMValueRef call, tepui_host_value *out)
{
    size_t length;
    const char *name = LLVMGetValueName2(LLVMGetCalledValue(call), &length);
    if (!LLVMIsAIntrinsicInst(call))
        return;
    for (size_t at = 0; at < COUNT(intrinsics); at++) {
        if (strstr(name, intrinsics[at].prefix) == name)
            out->op = intrinsics[at].op;
    }
    if (strstr(name, "llvm.ctlz.") == name || strstr(name, "llvm.cttz.") == name) {
        out->flags = TEPUI_HOST_UNSIGNED_BOUNDS;
        out->max = out->bits;
    }
}

/* `freeze` stays unknown: it lets a branch depend on a sum that broke its wrap flag. */
static void describe_operation(LLVMValueRef value, LLVMOpcode opcode, uint32_t component, tepui_host_value *out)
{
    switch (opcode) {
    case LLVMICmp:
        out->op = by_int_predicate[LLVMGetICmpPredicate(value)];
        break;
    case LLVMFCmp:
        out->op = by_ordered_predicate[LLVMGetFCmpPredicate(value) % LLVMRealUNO];
        out->flags = LLVMGetFCmpPredicate(value) >= LLVMRealUNO ? TEPUI_HOST_UNORDERED : 0;
        break;
    case LLVMBitCast:
        if (components_of(LLVMGetOperand(value, 0)) == out->components)
            out->op = TEPUI_OP_COPY;
        break;
    case LLVMExtractElement:
    case LLVMInsertElement: {
        LLVMValueRef vector = LLVMGetOperand(value, 0), index = LLVMGetOperand(value, LLVMGetNumOperands(value) - 1);
        uint64_t at = LLVMIsAConstantInt(index) ? LLVMConstIntGetZExtValue(index) : UINT64_MAX;
        if (at < components_of(vector) && opcode == LLVMExtractElement)
            set_copy(out, vector, at);
        else if (at < components_of(vector))
            set_copy(out, LLVMGetOperand(value, at == component), component);
        break;
    }
    case LLVMShuffleVector: {
        int at = LLVMIsAInstruction(value) ? LLVMGetMaskValue(value, component) : -1;
        int width = components_of(LLVMGetOperand(value, 0));
        if (at >= 0)
            set_copy(out, LLVMGetOperand(value, at / width), at % width);
        break;
    }
    case LLVMCall:
        describe_call(value, out);
        break;
    default:
        out->op = opcode < COUNT(by_opcode) ? by_opcode[opcode] : TEPUI_OP_UNKNOWN;
        out->flags = llvm_wrap_flags(value);
    }
}

void llvm_describe(void *user, uint64_t id, uint32_t component, tepui_host_value *out)
{
    const llvm_function *function = user;
    LLVMValueRef value = (LLVMValueRef)(uintptr_t)(id & ~(uint64_t)PART_MASK);
    bool is_instruction = LLVMIsAInstruction(value);
    out->block = is_instruction ? llvm_block_number(function, LLVMGetInstructionParent(value)) : function->entry;
    out->bits = llvm_bits(function, value);
    out->components = components_of(value);
    if (describe_literal(value, component, out) || !(is_instruction || LLVMIsAConstantExpr(value)))
        return;
    LLVMOpcode opcode = is_instruction ? LLVMGetInstructionOpcode(value) : LLVMGetConstOpcode(value);
    if (opcode == LLVMPHI) {
        out->op = TEPUI_OP_PHI;
        return;
    }
    /* Tepui asks only about values that it has been told of, so it never sees a struct or an i128. */
    for (int at = 0; at < LLVMGetNumOperands(value); at++) {
        if (llvm_bits(function, LLVMGetOperand(value, at)) == 0)
            return;
        if (at < TEPUI_HOST_MOST_SOURCES)
            out->sources[at] = llvm_source(LLVMGetOperand(value, at), component);
    }
    if (opcode != LLVMGetElementPtr)
        describe_operation(value, opcode, component, out);
    else if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
        describe_address(function, value, id & PART_MASK, out);
}
