/* Prints a structured function. Constants are shown where they are used. */
#include <stdio.h>

#include "ir.h"

static const char *const names[OP_COUNT] = {
    [OP_INVOCATION] = "invocation", [OP_UNIFORM] = "uniform", [OP_LOAD_REGISTER] = "load",
    [OP_MOV] = "mov",               [OP_VEC2] = "vec2",       [OP_IADD] = "iadd",
    [OP_IMUL] = "imul",             [OP_UMUL24] = "umul24",   [OP_UDIV] = "udiv",
    [OP_UMIN] = "umin",             [OP_IAND] = "iand",       [OP_IXOR] = "ixor",
    [OP_ISHL] = "ishl",             [OP_USHR] = "ushr",       [OP_IEQ] = "ieq",
    [OP_ULT] = "ult",               [OP_OUTPUT] = "output",   [OP_STORE_REGISTER] = "store",
    [OP_RETURN] = "return",         [OP_BREAK] = "break",     [OP_CONTINUE] = "continue",
    [OP_BREAK_SWITCH] = "break switch",
};

static void print_value(ir_value value, unsigned components)
{
    if (value.def->op == OP_CONSTANT) {
        printf(" %u", (unsigned)value.def->value[0]);
        return;
    }
    printf(" %%%u%s", value.def->name, value.def->components > 1 ? "." : "");
    for (unsigned component = 0; value.def->components > 1 && component < components; component++)
        putchar("xyzw"[value.swizzle[component]]);
}

static void print_instr(const ir_instr *instr, int indent)
{
    printf("%*s", indent, "");
    if (instr->op < OP_STORE_REGISTER)
        printf("%%%u = ", instr->name);
    printf("%s", names[instr->op]);
    if (instr->op == OP_LOAD_REGISTER || instr->op == OP_STORE_REGISTER)
        printf(" r%u", instr->reg);
    for (unsigned index = 0; index < 2 && instr->sources[index].value.def; index++)
        print_value(instr->sources[index].value, instr->op == OP_VEC2 ? 1 : instr->components);
    putchar('\n');
}

static void print_nodes(const list *nodes, int indent)
{
    FOR_EACH(ir_node, node, nodes) {
        if (node->kind == NODE_BLOCK) {
            FOR_EACH(ir_instr, instr, &((ir_block *)node)->instrs)
                if (instr->op != OP_CONSTANT)
                    print_instr(instr, indent);
            continue;
        }
        const ir_construct *construct = (ir_construct *)node;
        for (unsigned part = 0; part < construct->part_count; part++) {
            if (part > 0 && node->kind != NODE_SWITCH && list_is_empty(&construct->parts[part]))
                continue;
            printf("%*s", indent, "");
            if (node->kind == NODE_LOOP)
                puts(part == 0 ? "loop" : "continuing");
            else if (part == 0)
                printf(node->kind == NODE_IF ? "if %%%u\n" : "switch %%%u default\n", construct->condition->name);
            else if (node->kind == NODE_IF)
                puts("else");
            else
                printf("case %u\n", (unsigned)construct->cases[part]);
            print_nodes(&construct->parts[part], indent + 4);
        }
    }
}

void ir_print(const ir_function *function)
{
    print_nodes(&function->body, 4);
}
