/* What the tests of the builder and the reader share. */
#ifndef BUILDING_H
#define BUILDING_H

#include <spirv/unified1/spirv.h>

#include "test.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, LENGTH(((const uint32_t[]){__VA_ARGS__}))

/* An instruction whose result type is inferred, with operands and without. */
#define OP(b, name, ...) tepui_build_instruction(b, SpvOp##name, TEPUI_NONE, WORDS(__VA_ARGS__))
#define BARE(b, name) tepui_build_instruction(b, SpvOp##name, TEPUI_NONE, NULL, 0)

/* A compute shader of one invocation, with a buffer of words at binding 0. */
typedef struct {
    tepui_builder b;
    uint32_t main, u32, buffer;
} shader;

/* If there is no memory for a builder, every later call fails. */
shader start_shader(tepui_context *context);
uint32_t number(const shader *s, uint32_t value);
uint32_t load_word(const shader *s, uint32_t index);
void store_word(const shader *s, uint32_t index, uint32_t value);

/* Runs a module on a buffer of two words, and gives the second. */
uint32_t result_for(tepui_context *context, tepui_module module, uint32_t first_word);

#endif
