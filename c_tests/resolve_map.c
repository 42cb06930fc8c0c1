/* The resolve map, beside a plain array. */
#include <stdlib.h>

#include "test.h"

enum { LEVELS = 5, LAYERS = 7 };

static uint32_t below(uint32_t *seed, uint32_t bound)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % bound;
}

static void check_order(const tepui_resolve_map *map, const tepui_resolve *model)
{
    tepui_pending_slice slice = {0, 0, TEPUI_RESOLVE_NONE};
    for (uint32_t place = 0; place < LEVELS * LAYERS; place++) {
        tepui_resolve operation;
        OK(tepui_resolve_map_get(map, place / LAYERS, place % LAYERS, &operation));
        CHECK(operation == model[place]);
        if (operation != TEPUI_RESOLVE_NONE) {
            OK(tepui_resolve_map_next(map, &slice));
            CHECK(slice.level == place / LAYERS && slice.layer == place % LAYERS && slice.operation == operation);
        }
    }
    OK(tepui_resolve_map_next(map, &slice));
    CHECK(slice.operation == TEPUI_RESOLVE_NONE);
}

/* Takes what is pending in a range, as a driver does before a draw. */
static void drain(tepui_resolve_map *map, tepui_resolve *model, uint32_t level, uint32_t layer, uint32_t layers)
{
    tepui_pending_slice slice;
    for (uint32_t place = level * LAYERS; place < LEVELS * LAYERS; place++) {
        if (model[place] != TEPUI_RESOLVE_NONE && place % LAYERS - layer < layers) {
            OK(tepui_resolve_map_find(map, level, TEPUI_REMAINING, layer, layers, &slice));
            CHECK(slice.level * LAYERS + slice.layer == place && slice.operation == model[place]);
            OK(tepui_resolve_map_remove(map, slice.level, slice.layer));
            model[place] = TEPUI_RESOLVE_NONE;
        }
    }
    OK(tepui_resolve_map_find(map, level, LEVELS - level, layer, layers, &slice));
    CHECK(slice.operation == TEPUI_RESOLVE_NONE);
}

static void the_map_agrees_with_an_array_at_any_alignment(tepui_context *context)
{
    size_t size;
    (void)context;
    OK(tepui_resolve_map_size(LEVELS, LAYERS, &size));
    for (uint32_t offset = 0, seed = 1; offset < 8; offset++) {
        char *memory = malloc(offset + size);
        tepui_resolve model[LEVELS * LAYERS] = {0};
        tepui_resolve_map *map = NULL;
        CHECK(tepui_resolve_map_create(memory + offset, size - 1, LEVELS, LAYERS, &map) == TEPUI_ERROR_OUT_OF_MEMORY);
        CHECK(map == NULL);
        OK(tepui_resolve_map_create(memory + offset, size, LEVELS, LAYERS, &map));
        for (int step = 1; step <= 100; step++) {
            uint32_t level = below(&seed, LEVELS), layer = below(&seed, LAYERS);
            model[level * LAYERS + layer] = below(&seed, 4);
            OK(tepui_resolve_map_set(map, level, layer, model[level * LAYERS + layer]));
            if (step % 8 == 0)
                drain(map, model, level, layer, below(&seed, LAYERS - layer + 1));
            if (step == 60) {
                OK(tepui_resolve_map_clear(map));
                memset(model, 0, sizeof model);
            }
            check_order(map, model);
        }
        free(memory);
    }
}

static void what_the_surface_lacks_is_a_status(tepui_context *context)
{
    char memory[128];
    tepui_resolve_map *map;
    tepui_resolve operation;
    tepui_pending_slice slice = {LEVELS, 0, TEPUI_RESOLVE_HIZ};
    size_t size;
    (void)context;
    CHECK(tepui_resolve_map_size(65536, 65536, &size) == TEPUI_ERROR_LIMIT);
    OK(tepui_resolve_map_create(memory, sizeof memory, LEVELS, LAYERS, &map));
    const tepui_status statuses[] = {
        tepui_resolve_map_set(map, LEVELS, 0, TEPUI_RESOLVE_DEPTH),
        tepui_resolve_map_set(map, 0, LAYERS, TEPUI_RESOLVE_DEPTH),
        tepui_resolve_map_set(map, 0, 0, TEPUI_RESOLVE_DEPTH_CLEAR + 1),
        tepui_resolve_map_get(map, 0, LAYERS, &operation),
        tepui_resolve_map_remove(map, LEVELS, 0),
        tepui_resolve_map_find(map, 1, LEVELS, 0, 1, &slice),
        tepui_resolve_map_find(map, 0, 1, LAYERS + 1, TEPUI_REMAINING, &slice),
        tepui_resolve_map_find(map, 0, 1, 3, TEPUI_REMAINING - 1, &slice),
        tepui_resolve_map_next(map, &slice),
        tepui_resolve_map_size(1, 1, NULL),
        tepui_resolve_map_create(NULL, sizeof memory, 1, 1, &map),
        tepui_resolve_map_create(memory, sizeof memory, 1, 1, NULL),
        tepui_resolve_map_set(NULL, 0, 0, TEPUI_RESOLVE_DEPTH),
        tepui_resolve_map_get(NULL, 0, 0, &operation),
        tepui_resolve_map_get(map, 0, 0, NULL),
        tepui_resolve_map_remove(NULL, 0, 0),
        tepui_resolve_map_clear(NULL),
        tepui_resolve_map_find(NULL, 0, 1, 0, 1, &slice),
        tepui_resolve_map_find(map, 0, 1, 0, 1, NULL),
        tepui_resolve_map_next(NULL, &slice),
        tepui_resolve_map_next(map, NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        CHECK(statuses[i] == TEPUI_ERROR_ARGUMENT);
    CHECK(slice.level == LEVELS);
}

const test resolve_map_tests[] = {
    TEST(the_map_agrees_with_an_array_at_any_alignment),
    TEST(what_the_surface_lacks_is_a_status),
    {NULL, NULL},
};
