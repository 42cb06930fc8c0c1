/* A small back end on the reader: it compiles a prepared shader for a register machine, which must agree with the
 * interpreter. It knows control flow only by the events of constructs, and keeps no table of blocks. */
#include "building.h"

static const char source[] =
    "tir 1\n spirv 1.3\n OpCapability Shader\n OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute @main \"main\"\n OpExecutionMode @main LocalSize 1 1 1\n"
    "@block = OpTypeStruct u32 u32 !Block !member 0 Offset 0 !member 1 Offset 4\n"
    "@buffer: @block*StorageBuffer = OpVariable StorageBuffer !DescriptorSet 0 !Binding 0\n"
    /* Collatz's steps, written with gotos and an early return. */
    "function @steps(%first: u32) -> u32 {\n"
    "    jump test(%first, u32(0))\n"
    "test(%n: u32, %count: u32):\n %is_small: bool = ult %n, u32(2)\n branch %is_small, done, parity\n"
    "parity:\n %bit: u32 = and %n, u32(1)\n %more: u32 = iadd %count, u32(1)\n switch %bit, default: odd, 0: even\n"
    "even:\n %half: u32 = ushr %n, u32(1)\n jump test(%half, %more)\n"
    "odd:\n %triple: u32 = imul %n, u32(3)\n %next: u32 = iadd %triple, u32(1)\n"
    "    %is_tame: bool = ult %next, u32(200)\n branch %is_tame, test(%next, %more), wild\n"
    "wild:\n return %next\n"
    "done:\n return %count\n }\n"
    /* A loop whose phis change places, whose header branches two ways, and whose switch falls through. */
    "function @main() -> void {\n"
    "    %in: u32*StorageBuffer = access @buffer, u32(0)\n %first: u32 = load %in\n"
    "    jump head(u32(0), %first, u32(1))\n"
    "head(%i: u32, %a: u32, %b: u32): !merge after continue step\n"
    "    %is_early: bool = ult %i, u32(2)\n branch %is_early, swap, mix\n"
    "swap:\n jump step(%b, %a)\n"
    "mix: !merge mixed\n %low: u32 = and %a, u32(3)\n switch %low, default: mixed(%b), 0: zero, 1: one(%a), 2: two\n"
    "zero:\n %seven: u32 = imul %b, u32(7)\n jump one(%seven)\n"
    "one(%c: u32):\n %d: u32 = call @steps, %c\n jump mixed(%d)\n"
    "two:\n jump step(%i, %a)\n"
    "mixed(%e: u32):\n %f: u32 = iadd %e, %a\n jump step(%f, %a)\n"
    "step(%x: u32, %y: u32):\n %j: u32 = iadd %i, u32(1)\n %again: bool = ult %j, u32(6)\n"
    "    branch %again, head(%j, %x, %y), after\n"
    "after: !merge end\n %is_less: bool = ult %x, %y\n branch %is_less, end(%y), greater\n"
    "greater:\n %g: u32 = imul %x, %y\n jump end(%g)\n"
    "end(%result: u32):\n %out: u32*StorageBuffer = access @buffer, u32(1)\n store %out, %result\n return\n }\n";

enum { MOST = 512, DEEPEST = 16, MOST_OPERANDS = 32, NO_PLACE = -1 };

/* Its opcodes are SPIR-V's. OpBranch goes to label `a`, and OpSwitch does if register `b` holds the number `c`. */
typedef struct {
    uint32_t opcode, a, b, c;
} instruction;

typedef struct {
    instruction code[MOST];
    uint32_t length, labels[MOST], label_count, registers[MOST], values[MOST], register_count;
} program;

/* A block that an open construct names, and its label. */
typedef struct {
    uint32_t block, label;
} place;

typedef struct {
    tepui_context *context;
    tepui_module module;
    uint32_t function;
    program *out;
    /* The places of each open construct start at `starts[depth]`. */
    place places[MOST];
    uint32_t place_count, starts[DEEPEST], depth;
    /* The label of each edge of the last terminator, and how many have come. */
    uint32_t edge_labels[MOST_OPERANDS], edge_count;
    bool is_at_header;
} compiler;

static size_t operands(const compiler *c, uint32_t item, tepui_word words[MOST_OPERANDS])
{
    size_t count;
    OK(tepui_module_get_operands(c->context, c->module, c->function, item, words, MOST_OPERANDS, &count));
    return count;
}

static tepui_item describe(const compiler *c, uint32_t item)
{
    tepui_item found = {.size = sizeof found};
    OK(tepui_module_get_item(c->context, c->module, c->function, item, &found));
    return found;
}

static void emit(compiler *c, uint32_t opcode, uint32_t a, uint32_t b, uint32_t third)
{
    CHECK(c->out->length < MOST);
    c->out->code[c->out->length++] = (instruction){opcode, a, b, third};
}

static uint32_t new_label(compiler *c)
{
    CHECK(c->out->label_count < MOST);
    return c->out->label_count++;
}

static void put_label(compiler *c, uint32_t label)
{
    c->out->labels[label] = c->out->length;
}

/* A constant is in its register from the start. `TEPUI_NONE` gives a temporary. */
static uint32_t register_of(compiler *c, uint32_t value)
{
    program *out = c->out;
    for (uint32_t i = 0; i < out->register_count && value != TEPUI_NONE; i++) {
        if (out->values[i] == value)
            return i;
    }
    CHECK(out->register_count < MOST);
    out->values[out->register_count] = value;
    out->registers[out->register_count] = value == TEPUI_NONE ? 0 : (uint32_t)describe(c, value).bits;
    return out->register_count++;
}

static int find_place(const compiler *c, uint32_t block)
{
    int at = (int)c->place_count - 1;
    while (at >= 0 && c->places[at].block != block)
        at--;
    return at;
}

static void add_place(compiler *c, uint32_t block)
{
    if (find_place(c, block) == NO_PLACE)
        c->places[c->place_count++] = (place){block, new_label(c)};
}

static void open_construct(compiler *c, const tepui_event *event)
{
    tepui_word words[MOST_OPERANDS];
    size_t count = operands(c, event->item, words);
    CHECK(c->depth < DEEPEST);
    c->starts[c->depth++] = c->place_count;
    for (size_t i = 0; i < count && words[i].kind == TEPUI_WORD_BLOCK; i++)
        add_place(c, words[i].word);
}

/* The word of the buffer that a member is, by its Offset. */
static uint32_t word_of_member(const compiler *c, uint32_t variable, uint32_t member)
{
    tepui_word words[MOST_OPERANDS];
    uint32_t notes[8];
    size_t count;
    operands(c, describe(c, variable).result_type, words);
    OK(tepui_module_get_notes(c->context, c->module, c->function, words[1].word, notes, LENGTH(notes), &count));
    for (size_t i = 0; i < count; i++) {
        operands(c, notes[i], words);
        if (describe(c, notes[i]).opcode == SpvOpMemberDecorate && words[0].word == member &&
            words[1].word == SpvDecorationOffset)
            return words[2].word / 4;
    }
    CHECK(!"the member has an offset");
    return 0;
}

/* A terminator goes to a label for each of its edges. A header's arms and cases get places, but for the first arm. */
static void compile_terminator(compiler *c, uint32_t opcode, const tepui_word *words, size_t count, uint32_t next_block)
{
    uint32_t edges = 0;
    for (size_t i = 0; i < count; i++) {
        if (words[i].kind != TEPUI_WORD_BLOCK)
            continue;
        c->edge_labels[edges++] = new_label(c);
        if (c->is_at_header && (opcode == SpvOpSwitch || words[i].word != next_block))
            add_place(c, words[i].word);
        /* The first edge follows the tests. */
        if (edges > 1)
            emit(c, SpvOpSwitch, c->edge_labels[edges - 1], register_of(c, words[0].word),
                 opcode == SpvOpSwitch ? words[i - 1].word : 0);
    }
    c->edge_count = 0;
}

static void compile_instruction(compiler *c, uint32_t value, uint32_t next_block)
{
    tepui_word words[MOST_OPERANDS];
    uint32_t opcode = describe(c, value).opcode, sources[2] = {0, 0};
    size_t count = operands(c, value, words);
    if (opcode >= SpvOpBranch && opcode <= SpvOpSwitch) {
        compile_terminator(c, opcode, words, count, next_block);
    } else if (opcode == SpvOpAccessChain) {
        tepui_item index = describe(c, words[1].word);
        CHECK(count == 2 && index.flags & TEPUI_ITEM_KNOWN);
        c->out->registers[register_of(c, value)] = word_of_member(c, words[0].word, (uint32_t)index.bits);
    } else {
        CHECK(count <= 2);
        for (size_t i = 0; i < count; i++)
            sources[i] = register_of(c, words[i].word);
        emit(c, opcode, register_of(c, value), sources[0], sources[1]);
    }
}

/* The copies of an edge happen at once, so they go through temporaries. */
static void compile_edge(compiler *c, uint32_t edge, uint32_t next_block_label, uint32_t next_block)
{
    tepui_word words[MOST_OPERANDS];
    uint32_t temporaries[MOST_OPERANDS];
    size_t count = operands(c, edge, words);
    put_label(c, c->edge_labels[c->edge_count++]);
    for (size_t i = 1; i < count; i += 2) {
        temporaries[i] = register_of(c, TEPUI_NONE);
        emit(c, SpvOpCopyObject, temporaries[i], register_of(c, words[i + 1].word), 0);
    }
    for (size_t i = 1; i < count; i += 2)
        emit(c, SpvOpCopyObject, register_of(c, words[i].word), temporaries[i], 0);
    int at = find_place(c, words[0].word);
    CHECK(at != NO_PLACE || words[0].word == next_block);
    emit(c, SpvOpBranch, at == NO_PLACE ? next_block_label : c->places[at].label, 0, 0);
}

static uint32_t next_block_after(const tepui_event *event, const tepui_event *end)
{
    while (++event < end && event->kind != TEPUI_EVENT_BLOCK) {
    }
    return event < end ? event->block : TEPUI_NONE;
}

static void compile_function(compiler *c)
{
    tepui_event events[MOST];
    size_t count;
    uint32_t next_label = new_label(c);
    CHECK(describe(c, c->function).flags & TEPUI_ITEM_STRUCTURED);
    OK(tepui_module_walk(c->context, c->module, c->function, events, MOST, &count));
    for (const tepui_event *event = events; event < events + count; event++) {
        uint32_t next_block = next_block_after(event, events + count);
        switch (event->kind) {
        case TEPUI_EVENT_BLOCK:
            put_label(c, next_label);
            next_label = new_label(c);
            c->is_at_header = false;
            break;
        case TEPUI_EVENT_INSTRUCTION: compile_instruction(c, event->item, next_block); break;
        case TEPUI_EVENT_EDGE: compile_edge(c, event->item, next_label, next_block); break;
        case TEPUI_EVENT_MERGE:
            c->is_at_header = true;
            if (describe(c, event->item).opcode == SpvOpSelectionMerge)
                open_construct(c, event);
            break;
        case TEPUI_EVENT_LOOP:
            open_construct(c, event);
            c->places[c->place_count++] = (place){event->block, next_label};
            break;
        case TEPUI_EVENT_ELSE:
        case TEPUI_EVENT_CASE:
        case TEPUI_EVENT_CONTINUE:
        case TEPUI_EVENT_LEAVE:
            if (find_place(c, next_block) != NO_PLACE)
                put_label(c, c->places[find_place(c, next_block)].label);
            if (event->kind == TEPUI_EVENT_LEAVE)
                c->place_count = c->starts[--c->depth];
            break;
        default: break;
        }
    }
    CHECK(c->depth == 0);
}

static uint32_t execute(const program *p, uint32_t first_word)
{
    uint32_t r[MOST], memory[2] = {first_word, 0};
    memcpy(r, p->registers, sizeof r);
    for (uint32_t at = 0, steps = 0;; steps++) {
        CHECK(at < p->length && steps < 100000);
        instruction i = p->code[at++];
        switch (i.opcode) {
        case SpvOpCopyObject: r[i.a] = r[i.b]; break;
        case SpvOpIAdd: r[i.a] = r[i.b] + r[i.c]; break;
        case SpvOpIMul: r[i.a] = r[i.b] * r[i.c]; break;
        case SpvOpBitwiseAnd: r[i.a] = r[i.b] & r[i.c]; break;
        case SpvOpShiftRightLogical: r[i.a] = r[i.b] >> r[i.c]; break;
        case SpvOpULessThan: r[i.a] = r[i.b] < r[i.c]; break;
        case SpvOpIEqual: r[i.a] = r[i.b] == r[i.c]; break;
        case SpvOpLoad: r[i.a] = memory[r[i.b]]; break;
        case SpvOpStore: memory[r[i.b]] = r[i.c]; break;
        case SpvOpBranch: at = p->labels[i.a]; break;
        case SpvOpSwitch: at = r[i.b] == i.c ? p->labels[i.a] : at; break;
        default: CHECK(i.opcode == SpvOpReturn); return memory[1];
        }
    }
}

static void compiled_code_agrees_with_the_interpreter(tepui_context *context)
{
    const char *pipelines[] = {"prepare", "optimize"};
    tepui_module original;
    OK(tepui_module_parse(context, source, strlen(source), NULL, &original));
    for (size_t pipeline = 0; pipeline < LENGTH(pipelines); pipeline++) {
        program out = {.length = 0};
        compiler c = {.context = context, .function = TEPUI_NONE, .out = &out};
        tepui_event events[64];
        size_t count;
        OK(tepui_module_clone(context, original, NULL, context, &c.module));
        OK(tepui_module_run_pass(context, c.module, pipelines[pipeline], NULL));
        OK(tepui_module_walk(context, c.module, TEPUI_NONE, events, LENGTH(events), &count));
        for (size_t i = 0; i < count; i++)
            c.function = events[i].kind == TEPUI_EVENT_FUNCTION ? events[i].item : c.function;
        CHECK(strcmp(describe(&c, c.function).name, "main") == 0);
        compile_function(&c);
        for (uint32_t word = 0; word < 40; word++)
            CHECK(execute(&out, word) == result_for(context, original, word));
    }
}

const test back_end_tests[] = {
    TEST(compiled_code_agrees_with_the_interpreter),
    {NULL, NULL},
};
