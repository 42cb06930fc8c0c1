/* A driver whose IR is lean: a value is a struct that holds what Tepui asks of it, and its id is its address. */
#ifndef DRIVER_H
#define DRIVER_H

#include <tepui.h>

#define OK(context, call) ((call) == TEPUI_OK ? (void)0 : fail(tepui_context_message(context)))

struct component {
    uint32_t op, flags, source_count;
    tepui_host_source *sources;
    /* For a phi, the block that each source comes from. */
    uint32_t *predecessors;
    uint64_t constant, min, max, known_zeros, known_ones;
};

struct value {
    /* In the module. */
    uint32_t number;
    uint32_t block, bits, component_count;
    struct component *components;
};

struct block {
    tepui_host_source condition;
    /* Of a switch, by the number of the successor. */
    uint64_t *cases;
};

/* A value where it is used. `ids` has its number in the module, and then its id in the driver. */
struct use {
    uint64_t ids[2];
    uint32_t block, read_flags;
};

enum side { IN_MODULE, IN_PLACE };

/* One function of a prepared module, what the driver has made of it, and what there is to ask of both. */
struct function {
    tepui_context *context;
    tepui_module module;
    /* Among the module's functions that have a body. */
    uint32_t number;
    tepui_cfg cfg;
    struct block *blocks;
    uint32_t value_count, float_modes[3];
    uint32_t loop_count, operand_count, index_count;
    uint32_t *headers;
    struct use *operands, *indices;
    uint64_t *lengths;
    bool *is_in_bounds;
    struct function *next;
};

_Noreturn void fail(const char *message);
void *zeros(size_t count, size_t size);

/* Reads a shader as the main job does, and puts its functions before `list`. Nothing is ever freed. */
struct function *translate(const char *path, struct function *list);

tepui_analysis analyze(const struct function *function, enum side side);

#endif
