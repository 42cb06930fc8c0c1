/* Makes a driver's IR of a module, through the reader's view of it.
 *
 * A driver knows its own loads: the bounds of its built-ins and tables, and which memory nothing writes. This one takes
 * those two facts about a load from the module's analysis. All else it describes by itself.
 */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

#define MOST_WORDS (1 << 16)

enum {
    OpUndef = 1, OpExtInst = 12, OpExecutionMode = 16, OpTypeBool = 20, OpTypeInt, OpTypeFloat, OpTypeVector,
    OpConstantComposite = 44, OpConstantNull = 46, OpLoad = 61, OpDecorate = 71, OpVectorShuffle = 79,
    OpCompositeConstruct, OpCompositeExtract, OpCompositeInsert, OpCopyObject, OpBitcast = 124, OpDot = 148, OpAny = 154,
    OpAll, OpPhi = 245, OpSwitch = 251,
};
enum { NoContraction = 42, DenormPreserve = 4459, SignedZeroInfNanPreserve = 4461, RoundingModeRTE, RoundingModeRTZ };

#define UNORDERED (TEPUI_HOST_UNORDERED << 8)
#define DROP_NAN (TEPUI_HOST_DROP_NAN << 8)
#define OP(name) TEPUI_OP_##name

/* By SPIR-V's number, an operation in the low byte and its flags above. */
static const uint32_t core[256] = {
    [109] = OP(F_TO_U), OP(F_TO_S), OP(S_TO_F), OP(U_TO_F), OP(UCONVERT), OP(SCONVERT), OP(FCONVERT),
    [126] = OP(INEG), OP(FNEG), OP(IADD), OP(FADD), OP(ISUB), OP(FSUB), OP(IMUL), OP(FMUL), OP(UDIV), OP(SDIV), OP(FDIV),
    OP(UMOD), OP(SREM), OP(SMOD), OP(FREM), OP(FMOD), OP(FMUL),
    [156] = OP(IS_NAN), OP(IS_INF),
    [164] = OP(IEQ), OP(XOR), OP(OR), OP(AND), OP(NOT), OP(SELECT), OP(IEQ), OP(INE), OP(UGT), OP(SGT), OP(UGE), OP(SGE),
    OP(ULT), OP(SLT), OP(ULE), OP(SLE), OP(FEQ), OP(FEQ) | UNORDERED, OP(FNE), OP(FNE) | UNORDERED, OP(FLT),
    OP(FLT) | UNORDERED, OP(FGT), OP(FGT) | UNORDERED, OP(FLE), OP(FLE) | UNORDERED, OP(FGE), OP(FGE) | UNORDERED,
    [194] = OP(USHR), OP(SSHR), OP(SHL), OP(OR), OP(XOR), OP(AND), OP(NOT), OP(BIT_INSERT), OP(SBIT_EXTRACT),
    OP(UBIT_EXTRACT), OP(BIT_REVERSE), OP(BIT_COUNT),
};
static const uint32_t glsl[256] = {
    [1] = OP(FROUND), OP(FROUND_EVEN), OP(FTRUNC), OP(FABS), OP(SABS), OP(FSIGN), OP(SSIGN), OP(FFLOOR), OP(FCEIL), OP(FFRACT),
    [13] = OP(FSIN), OP(FCOS),
    [26] = OP(FPOW), OP(FEXP), OP(FLOG), OP(FEXP2), OP(FLOG2), OP(FSQRT), OP(FINVERSE_SQRT),
    [37] = OP(FMIN), OP(UMIN), OP(SMIN), OP(FMAX), OP(UMAX), OP(SMAX), OP(FCLAMP), OP(UCLAMP), OP(SCLAMP), OP(FMIX),
    [48] = OP(FSTEP), OP(FSMOOTH_STEP), OP(FMA),
    [73] = OP(FIND_LSB), OP(SFIND_MSB), OP(UFIND_MSB),
    [79] = OP(FMIN) | DROP_NAN, OP(FMAX) | DROP_NAN, OP(FCLAMP) | DROP_NAN,
};

/* The function at hand. */
static tepui_context *reader;
static tepui_module module;
static tepui_analysis own;
static uint32_t function;
/* The values that have been mentioned: a tree by their numbers, and a list. */
static void *numbered;
static struct value **mentioned;
static size_t mentioned_count;

static tepui_item item_of(uint32_t number)
{
    tepui_item item = {.size = sizeof item};
    OK(reader, tepui_module_get_item(reader, module, function, number, &item));
    return item;
}

/* Past the last operand it gives TEPUI_NONE. */
static uint32_t operand(uint32_t item, size_t place)
{
    static tepui_word words[MOST_WORDS];
    size_t count;
    OK(reader, tepui_module_get_operands(reader, module, function, item, words, MOST_WORDS, &count));
    return place < count ? words[place].word : TEPUI_NONE;
}

/* Of a type. What is no number and no vector has zero. */
static uint32_t components_in(uint32_t type)
{
    uint32_t opcode = item_of(type).opcode;
    return opcode == OpTypeVector ? operand(type, 1) : opcode >= OpTypeBool && opcode <= OpTypeFloat;
}

static uint32_t bits_in(uint32_t type)
{
    type = item_of(type).opcode == OpTypeVector ? operand(type, 0) : type;
    return !components_in(type) ? 64 : item_of(type).opcode == OpTypeBool ? 1 : operand(type, 0);
}

static uint32_t components_of(uint32_t value)
{
    return components_in(item_of(value).result_type);
}

static int by_number(const void *first, const void *second)
{
    uint32_t a = ((const struct value *)first)->number, b = ((const struct value *)second)->number;
    return (a > b) - (a < b);
}

/* A value that is new waits in `mentioned` to be filled in. */
static uint64_t id_of(uint32_t number)
{
    struct value key = {.number = number}, **known = tfind(&key, &numbered, by_number);
    if (known)
        return (uintptr_t)*known;
    struct value *value = memcpy(zeros(0, sizeof key), &key, sizeof key);
    if (!tsearch(value, &numbered, by_number))
        fail("out of memory");
    return (uintptr_t)(mentioned[mentioned_count++] = value);
}

/* A scalar serves every component. */
static tepui_host_source source(uint32_t value, uint32_t component)
{
    return (tepui_host_source){id_of(value), components_of(value) > 1 ? component : 0, 0};
}

/* Copies one of the components of the first operands, laid end to end. */
static void pick(tepui_host_value *it, uint32_t value, uint32_t parts, uint32_t index)
{
    it->op = OP(UNDEFINED);
    for (uint32_t place = 0, part; place < parts && (part = operand(value, place)) != TEPUI_NONE; place++) {
        if (index < components_of(part)) {
            it->op = OP(COPY), it->sources[it->source_count++] = source(part, index);
            return;
        }
        index -= components_of(part);
    }
}

static bool is_exact(uint32_t value)
{
    uint32_t notes[64];
    size_t count;
    OK(reader, tepui_module_get_notes(reader, module, function, value, notes, 64, &count));
    while (count--)
        if (item_of(notes[count]).opcode == OpDecorate && operand(notes[count], 0) == NoContraction)
            return true;
    return false;
}

static void describe_load(tepui_host_value *it, uint32_t value, uint32_t component)
{
    tepui_range range = {.size = sizeof range};
    tepui_loop loop = {.size = sizeof loop};
    uint32_t count;
    bool is_invariant = true;
    OK(reader, tepui_analysis_get_range(reader, own, value, component, TEPUI_ANY_BLOCK, 0, &range));
    if (range.kind == TEPUI_RANGE_INTEGER && range.unsigned_max - range.unsigned_min != UINT64_MAX >> (64 - range.bits)) {
        it->flags = TEPUI_HOST_UNSIGNED_BOUNDS, it->min = range.unsigned_min, it->max = range.unsigned_max;
        it->known_zeros = range.known_zeros, it->known_ones = range.known_ones;
    }
    OK(reader, tepui_analysis_count_loops(reader, own, &count));
    for (uint32_t number = 0; number < count && is_invariant; number++) {
        OK(reader, tepui_analysis_get_loop(reader, own, number, &loop));
        OK(reader, tepui_analysis_is_invariant(reader, own, value, component, loop.header, &is_invariant));
    }
    it->flags |= is_invariant ? TEPUI_HOST_REPEATABLE : 0;
}

static void describe(uint32_t value, uint32_t component, tepui_host_value *it)
{
    uint32_t first = operand(value, 0), row = 0, skipped = 0;
    tepui_item item = item_of(value);
    switch (item.flags & TEPUI_ITEM_KNOWN ? OpConstantNull : item.opcode) {
    case OpConstantNull: it->op = OP(CONSTANT), it->constant = item.bits; break;
    case OpUndef: it->op = OP(UNDEFINED); break;
    case OpPhi: it->op = OP(PHI); break;
    case OpLoad: describe_load(it, value, component); break;
    case OpConstantComposite:
    case OpCompositeConstruct:
    case OpCopyObject: pick(it, value, 16, component); break;
    case OpVectorShuffle: pick(it, value, 2, operand(value, 2 + component)); break;
    case OpCompositeInsert:
        it->op = OP(COPY);
        it->sources[it->source_count++] = source(operand(value, operand(value, 2) != component), component);
        break;
    case OpCompositeExtract:
        if (components_of(first))
            pick(it, value, 1, operand(value, 1));
        break;
    case OpBitcast:
        if (components_of(first) == components_of(value))
            pick(it, value, 1, component);
        break;
    case OpDot:
    case OpAny:
    case OpAll:
        it->op = item.opcode == OpDot ? OP(FDOT) : item.opcode == OpAny ? OP(ANY) : OP(ALL);
        for (uint32_t each = 0; each < components_of(first); each++)
            for (uint32_t place = 0; place < (item.opcode == OpDot ? 2 : 1); place++)
                it->sources[it->source_count++] = source(operand(value, place), each);
        break;
    case OpExtInst:
        row = strcmp(item_of(first).name, "GLSL.std.450") == 0 ? glsl[operand(value, 1) & 255] : 0, skipped = 2;
        break;
    default: row = item.opcode < 256 ? core[item.opcode] : 0;
    }
    for (uint32_t place = 0; row && operand(value, skipped + place) != TEPUI_NONE; place++)
        it->op = row & 255, it->flags = row >> 8,
        it->sources[it->source_count++] = source(operand(value, skipped + place), component);
    it->flags |= row && is_exact(value) ? TEPUI_HOST_EXACT : 0;
}

static struct component make_component(uint32_t value, uint32_t component)
{
    tepui_host_value it = {0};
    describe(value, component, &it);
    struct component made = {it.op, it.flags, it.source_count, NULL, NULL, it.constant, it.min, it.max, it.known_zeros, it.known_ones};
    while (it.op == OP(PHI) && operand(value, 2 * made.source_count) != TEPUI_NONE)
        made.source_count++;
    made.sources = zeros(made.source_count, sizeof *made.sources), made.predecessors = zeros(made.source_count, 4);
    for (uint32_t place = 0; place < made.source_count; place++) {
        made.sources[place] = it.op == OP(PHI) ? source(operand(value, 2 * place), component) : it.sources[place];
        made.predecessors[place] = operand(value, 2 * place + 1);
    }
    return made;
}

static void fill_in(struct value *value)
{
    tepui_item item = item_of(value->number);
    value->block = item.block == TEPUI_NONE ? 0 : item.block;
    value->bits = bits_in(item.result_type), value->component_count = components_in(item.result_type);
    value->components = zeros(value->component_count, sizeof *value->components);
    for (uint32_t component = 0; component < value->component_count; component++)
        value->components[component] = make_component(value->number, component);
}

static struct block make_block(uint32_t terminator, uint32_t successors)
{
    uint32_t tested = operand(terminator, 0), words = bits_in(item_of(tested).result_type) > 32 ? 2 : 1;
    struct block block = {source(tested, 0), zeros(successors, sizeof *block.cases)};
    for (uint32_t successor = 1; item_of(terminator).opcode == OpSwitch && successor < successors; successor++) {
        size_t place = 2 + (successor - 1) * (words + 1);
        block.cases[successor] = operand(terminator, place) | (words == 2 ? (uint64_t)operand(terminator, place + 1) << 32 : 0);
    }
    return block;
}

static tepui_event *walk(uint32_t of, size_t *count)
{
    tepui_module_walk(reader, module, of, NULL, 0, count);
    tepui_event *events = zeros(*count, sizeof *events);
    OK(reader, tepui_module_walk(reader, module, of, events, *count, count));
    return events;
}

static void set_float_modes(uint32_t modes[3])
{
    size_t count;
    tepui_event *events = walk(TEPUI_NONE, &count);
    while (count--) {
        uint32_t item = events[count].item;
        if (item_of(item).opcode != OpExecutionMode || operand(item, 0) != function)
            continue;
        uint32_t mode = operand(item, 1), flag = mode == DenormPreserve             ? TEPUI_FLOAT_PRESERVE_DENORMALS
                                                 : mode == SignedZeroInfNanPreserve ? TEPUI_FLOAT_PRESERVE_SIGNED_ZEROS
                                                 : mode == RoundingModeRTE          ? TEPUI_FLOAT_ROUND_NEAREST_EVEN
                                                 : mode == RoundingModeRTZ          ? TEPUI_FLOAT_ROUND_TOWARD_ZERO
                                                                                    : 0;
        if (flag)
            modes[operand(item, 2) / 32] |= flag;
    }
    free(events);
}

static void make_graph(struct function *made, const tepui_event *events, size_t count)
{
    tepui_cfg cfg = {.size = sizeof cfg};
    for (size_t i = 0; i < count; i++)
        if (events[i].kind == TEPUI_EVENT_BLOCK && events[i].block >= cfg.block_count)
            cfg.block_count = events[i].block + 1;
    uint32_t *offsets = zeros(cfg.block_count + 1, 4), *flags = zeros(cfg.block_count, 4), *successors = zeros(count, 4);
    uint32_t *terminators = zeros(cfg.block_count, 4);
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == TEPUI_EVENT_INSTRUCTION)
            terminators[events[i].block] = events[i].item;
        if (events[i].kind == TEPUI_EVENT_EDGE)
            offsets[events[i].block + 2]++, flags[events[i].block] = item_of(terminators[events[i].block]).opcode == OpSwitch;
    }
    /* Each offset lies one place late, and comes right as it counts its block's edges in. */
    for (uint32_t block = 1; block < cfg.block_count; block++)
        offsets[block + 1] += offsets[block];
    for (size_t i = 0; i < count; i++)
        if (events[i].kind == TEPUI_EVENT_EDGE)
            successors[offsets[events[i].block + 1]++] = operand(events[i].item, 0);
    cfg.successor_offsets = offsets, cfg.successors = successors, cfg.block_flags = flags;
    made->cfg = cfg, made->blocks = zeros(cfg.block_count, sizeof *made->blocks);
    for (uint32_t block = 0; block < cfg.block_count; block++)
        if (offsets[block + 1] - offsets[block] > 1)
            made->blocks[block] = make_block(terminators[block], offsets[block + 1] - offsets[block]);
}

static struct use make_use(uint32_t value, uint32_t block)
{
    uint32_t type = item_of(value).result_type;
    bool is_float = item_of(item_of(type).opcode == OpTypeVector ? operand(type, 0) : type).opcode == OpTypeFloat;
    return (struct use){{value, id_of(value)}, block, is_float ? TEPUI_READ_FLOAT : TEPUI_READ_INTEGER};
}

static void list_questions(struct function *made)
{
    OK(reader, tepui_analysis_count_loops(reader, own, &made->loop_count));
    made->headers = zeros(made->loop_count, 4);
    for (uint32_t number = 0; number < made->loop_count; number++) {
        tepui_loop loop = {.size = sizeof loop};
        OK(reader, tepui_analysis_get_loop(reader, own, number, &loop));
        made->headers[number] = loop.header;
    }
    OK(reader, tepui_analysis_count_operands(reader, own, &made->operand_count));
    made->operands = zeros(made->operand_count, sizeof *made->operands);
    for (uint32_t number = 0; number < made->operand_count; number++) {
        tepui_operand it = {.size = sizeof it};
        OK(reader, tepui_analysis_get_operand(reader, own, number, &it));
        made->operands[number] = make_use(it.value, it.block);
    }
    OK(reader, tepui_analysis_count_indices(reader, own, &made->index_count));
    made->indices = zeros(made->index_count, sizeof *made->indices);
    made->lengths = zeros(made->index_count, 8), made->is_in_bounds = zeros(made->index_count, sizeof(bool));
    for (uint32_t number = 0; number < made->index_count; number++) {
        tepui_index it = {.size = sizeof it};
        OK(reader, tepui_analysis_get_index(reader, own, number, &it));
        made->indices[number] = make_use(it.value, it.block);
        made->lengths[number] = it.length, made->is_in_bounds[number] = it.is_in_bounds;
    }
}

/* `globals` is at least the count of the module's constants. */
static struct function *make_function(uint32_t number, const tepui_event *body, size_t steps, size_t globals)
{
    struct function *made = zeros(0, sizeof *made);
    made->context = reader, made->module = module, made->number = number;
    numbered = NULL, mentioned = zeros(steps + globals, sizeof *mentioned), mentioned_count = 0;
    own = analyze(made, IN_MODULE);
    set_float_modes(made->float_modes);
    make_graph(made, body, steps);
    list_questions(made);
    for (size_t next = 0; next < mentioned_count; next++)
        fill_in(mentioned[next]);
    made->value_count = (uint32_t)steps;
    OK(reader, tepui_analysis_destroy(reader, own));
    return made;
}

static void read_module(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END))
        fail("cannot open a file");
    size_t count = (size_t)ftell(file) / 4;
    uint32_t *words = zeros(count, 4);
    tepui_module_options options = {.size = sizeof options, .flags = TEPUI_MODULE_FIRST_ENTRY};
    rewind(file);
    if (fread(words, 4, count, file) != count || fclose(file) || tepui_context_create(NULL, &reader))
        fail("cannot read a file");
    OK(reader, tepui_module_read(reader, words, count, &options, &module));
    OK(reader, tepui_module_freeze_specializations(reader, module));
    OK(reader, tepui_module_run_pass(reader, module, "prepare", NULL));
}

struct function *translate(const char *path, struct function *list)
{
    size_t count, steps;
    uint32_t defined = 0;
    read_module(path);
    tepui_event *events = walk(TEPUI_NONE, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind != TEPUI_EVENT_FUNCTION)
            continue;
        tepui_event *body = walk(function = events[i].item, &steps);
        if (steps && body[steps - 1].kind != TEPUI_EVENT_PARAMETER) {
            struct function *made = make_function(defined++, body, steps, count);
            made->next = list, list = made;
        }
    }
    return list;
}
