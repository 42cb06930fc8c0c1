/* Analyzes a shader twice: as a module, and in place, as if the reader's view of it were a driver's IR.
 *
 *   hostrun FILE.spv
 *
 * It prints a line for each loop and each dynamic index, with the module's answer and then the driver's.
 *
 * A driver knows its own loads: the bounds of its built-ins and tables, and which memory nothing writes. This one takes
 * those two facts about a load from the module's analysis. All else it describes by itself.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tepui.h>

#define MOST_WORDS (1 << 16)
#define OK(context, call) ((call) == TEPUI_OK ? (void)0 : fail(tepui_context_message(context)))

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

/* The callbacks read the module, so the analysis in place has a context of its own. */
static tepui_context *reader, *driver;
static tepui_module module;
static tepui_analysis own;
static uint32_t function, *terminators;

static void fail(const char *message)
{
    fprintf(stderr, "hostrun: %s\n", message);
    exit(1);
}

static void *zeros(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        fail("out of memory");
    return memory;
}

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

/* A scalar serves every component. */
static tepui_host_source source(uint32_t value, uint32_t component)
{
    return (tepui_host_source){value, components_of(value) > 1 ? component : 0, 0};
}

/* Copies one of the components of the first operands, laid end to end. */
static void pick(tepui_host_value *it, uint32_t value, uint32_t parts, uint32_t index)
{
    it->op = OP(UNDEFINED);
    for (uint32_t place = 0, part; place < parts && (part = operand(value, place)) != TEPUI_NONE; place++) {
        if (index < components_of(part)) {
            it->op = OP(COPY), it->sources[0] = source(part, index);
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
    if (range.kind == TEPUI_RANGE_INTEGER) {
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

static void describe(void *user, uint64_t id, uint32_t component, tepui_host_value *it)
{
    uint32_t value = (uint32_t)id, first = operand(value, 0), row = 0, skipped = 0;
    tepui_item item = item_of(value);
    (void)user;
    it->block = item.block == TEPUI_NONE ? 0 : item.block;
    it->bits = bits_in(item.result_type), it->components = components_in(item.result_type);
    if (!it->components)
        return;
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
        it->op = OP(COPY), it->sources[0] = source(operand(value, operand(value, 2) != component), component);
        break;
    case OpCompositeExtract:
        if (components_of(first))
            pick(it, value, 1, operand(value, 1));
        break;
    case OpBitcast:
        if (components_of(first) == it->components)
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
        it->op = row & 255, it->flags = row >> 8, it->sources[place] = source(operand(value, skipped + place), component);
    it->flags |= row && is_exact(value) ? TEPUI_HOST_EXACT : 0;
}

static void phi_source(void *user, uint64_t phi, uint32_t component, uint32_t from, uint32_t successor, tepui_host_source *it)
{
    (void)user, (void)successor;
    for (size_t place = 0; operand((uint32_t)phi, place) != TEPUI_NONE; place += 2)
        if (operand((uint32_t)phi, place + 1) == from)
            *it = source(operand((uint32_t)phi, place), component);
}

static bool condition(void *user, uint32_t block, tepui_host_source *it)
{
    (void)user;
    *it = source(operand(terminators[block], 0), 0);
    return true;
}

static uint64_t case_value(void *user, uint32_t block, uint32_t successor)
{
    uint32_t item = terminators[block], words = bits_in(item_of(operand(item, 0)).result_type) > 32 ? 2 : 1;
    size_t place = 2 + (successor - 1) * (words + 1);
    (void)user;
    return operand(item, place) | (words == 2 ? (uint64_t)operand(item, place + 1) << 32 : 0);
}

static tepui_event *walk(uint32_t of, size_t *count)
{
    tepui_module_walk(reader, module, of, NULL, 0, count);
    tepui_event *events = zeros(*count, sizeof *events);
    OK(reader, tepui_module_walk(reader, module, of, events, *count, count));
    return events;
}

static void set_float_modes(tepui_host *host)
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
            host->float_modes[operand(item, 2) / 32] |= flag;
    }
    free(events);
}

static tepui_analysis analyze_in_place(const tepui_event *events, size_t count)
{
    tepui_host host = {sizeof host, NULL, describe, phi_source, condition, case_value, NULL, NULL, (uint32_t)count, {0}};
    tepui_cfg cfg = {.size = sizeof cfg};
    tepui_analysis analysis;
    for (size_t i = 0; i < count; i++)
        if (events[i].kind == TEPUI_EVENT_BLOCK && events[i].block >= cfg.block_count)
            cfg.block_count = events[i].block + 1;
    uint32_t *offsets = zeros(cfg.block_count + 1, 4), *flags = zeros(cfg.block_count, 4), *successors = zeros(count, 4);
    terminators = zeros(cfg.block_count, 4);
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
    set_float_modes(&host);
    OK(driver, tepui_host_analyze(driver, &cfg, &host, &analysis));
    free(offsets), free(flags), free(successors);
    return analysis;
}

static void compare(tepui_analysis in_place)
{
    uint32_t count;
    OK(reader, tepui_analysis_count_loops(reader, own, &count));
    for (uint32_t number = 0; number < count; number++) {
        tepui_loop ours = {.size = sizeof ours}, theirs = ours;
        OK(reader, tepui_analysis_get_loop(reader, own, number, &ours));
        OK(driver, tepui_analysis_find_loop(driver, in_place, ours.header, &theirs));
        printf("loop %u:%" PRIu64 " %u:%" PRIu64 "\n", ours.trip_kind, ours.trip_count, theirs.trip_kind, theirs.trip_count);
    }
    OK(reader, tepui_analysis_count_indices(reader, own, &count));
    for (uint32_t number = 0; number < count; number++) {
        tepui_index index = {.size = sizeof index};
        tepui_range range = {.size = sizeof range};
        OK(reader, tepui_analysis_get_index(reader, own, number, &index));
        OK(driver, tepui_analysis_get_range(driver, in_place, index.value, 0, index.block, TEPUI_READ_CLOSELY, &range));
        printf("index %u %d\n", index.is_in_bounds, range.signed_min >= 0 && (uint64_t)range.signed_max < index.length);
    }
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file || fseek(file, 0, SEEK_END))
        fail("give a SPIR-V file");
    size_t count = (size_t)ftell(file) / 4, steps;
    uint32_t *words = zeros(count, 4), defined = 0;
    rewind(file);
    if (fread(words, 4, count, file) != count || tepui_context_create(NULL, &reader) || tepui_context_create(NULL, &driver))
        fail("cannot start");
    OK(reader, tepui_module_read(reader, words, count, NULL, &module));
    OK(reader, tepui_module_run_pass(reader, module, "prepare", NULL));
    tepui_event *events = walk(TEPUI_NONE, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind != TEPUI_EVENT_FUNCTION)
            continue;
        tepui_event *body = walk(function = events[i].item, &steps);
        if (steps && body[steps - 1].kind != TEPUI_EVENT_PARAMETER) {
            OK(reader, tepui_analysis_create(reader, module, defined++, NULL, &own));
            compare(analyze_in_place(body, steps));
            free(terminators);
        }
        free(body);
    }
    return 0;
}
