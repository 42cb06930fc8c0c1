/* Builds a compute shader that sums the first ten words of a buffer into the next, and writes it as SPIR-V.
 *
 *     cc -Iinclude examples/build.c build/libtepui.a -o build/build && build/build sum.spv
 */
#include <stdio.h>

#include <spirv/unified1/spirv.h>
#include <tepui.h>

/* An instruction whose result type is inferred. */
#define OP(b, name, ...)                                                                  \
    tepui_build_instruction(b, SpvOp##name, TEPUI_NONE, (const uint32_t[]){__VA_ARGS__}, \
                            sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

static uint32_t add_buffer(tepui_builder b, uint32_t element)
{
    uint32_t array = OP(b, TypeRuntimeArray, element), block = OP(b, TypeStruct, array);
    uint32_t buffer = tepui_build_variable(b, block, SpvStorageClassStorageBuffer);
    OP(b, Decorate, array, SpvDecorationArrayStride, 4);
    OP(b, Decorate, block, SpvDecorationBlock);
    OP(b, MemberDecorate, block, 0, SpvDecorationOffset, 0);
    OP(b, Decorate, buffer, SpvDecorationDescriptorSet, 0);
    OP(b, Decorate, buffer, SpvDecorationBinding, 0);
    tepui_build_name(b, buffer, "words");
    return buffer;
}

static void add_shader(tepui_builder b)
{
    uint32_t function = tepui_build_entry_point(b, SpvExecutionModelGLCompute, "main");
    OP(b, ExecutionMode, function, SpvExecutionModeLocalSize, 1, 1, 1);
    uint32_t u32 = OP(b, TypeInt, 32, 0), buffer = add_buffer(b, u32);
    uint32_t zero = tepui_build_constant(b, u32, 0), one = tepui_build_constant(b, u32, 1);
    uint32_t ten = tepui_build_constant(b, u32, 10);

    uint32_t before = tepui_build_push_loop(b, SpvLoopControlMaskNone);
    uint32_t i = OP(b, Phi, zero, before), sum = OP(b, Phi, zero, before);
    uint32_t pointer = OP(b, AccessChain, buffer, zero, i);
    tepui_build_push_if(b, OP(b, IEqual, i, ten));
    tepui_build_break(b);
    tepui_build_pop_if(b);
    uint32_t word = OP(b, Load, pointer);
    uint32_t next_sum = OP(b, IAdd, sum, word), next_i = OP(b, IAdd, i, one);
    uint32_t latch = tepui_build_pop_loop(b);
    tepui_build_phi_source(b, i, latch, next_i);
    tepui_build_phi_source(b, sum, latch, next_sum);

    OP(b, Store, pointer, sum);
    tepui_build_instruction(b, SpvOpReturn, TEPUI_NONE, NULL, 0);
}

int main(int count, char **arguments)
{
    tepui_context *context;
    tepui_builder builder;
    tepui_module module;
    uint32_t words[512];
    size_t length;
    if (count != 2) {
        fprintf(stderr, "usage: %s OUT.spv\n", arguments[0]);
        return 2;
    }
    if (tepui_context_create(NULL, &context) || tepui_builder_create(context, NULL, &builder))
        return 1;
    add_shader(builder);
    if (tepui_builder_finish(builder, &module) || tepui_module_write(context, module, words, 512, &length)) {
        fprintf(stderr, "%s\n", tepui_context_message(context));
        return 1;
    }
    tepui_context_destroy(context);
    FILE *file = fopen(arguments[1], "wb");
    if (!file || fwrite(words, sizeof *words, length, file) != length || fclose(file)) {
        perror(arguments[1]);
        return 1;
    }
    return 0;
}
