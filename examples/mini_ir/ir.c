/* Making, editing and freeing the IR. */
#include <stdio.h>
#include <stdlib.h>

#include "ir.h"

const ir_value NOTHING = {NULL, {0}};

void die(const char *file, int line, const char *message)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, message);
    exit(1);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + (count == 0), size);
    REQUIRE(memory != NULL);
    return memory;
}

ir_function *ir_create_function(void)
{
    ir_function *function = allocate(1, sizeof *function);
    list_init(&function->body);
    list_init(&function->freed);
    return function;
}

static void remove_nodes(ir_function *function, list *nodes)
{
    FOR_EACH(ir_node, node, nodes) {
        if (node->kind == NODE_BLOCK) {
            ir_remove_block(function, (ir_block *)node);
            continue;
        }
        ir_construct *construct = (ir_construct *)node;
        for (unsigned part = 0; part < construct->part_count; part++)
            remove_nodes(function, &construct->parts[part]);
        list_remove(&node->link);
        free(construct);
    }
}

void ir_destroy_function(ir_function *function)
{
    remove_nodes(function, &function->body);
    FOR_EACH(ir_instr, instr, &function->freed)
        free(instr);
    free(function);
}

ir_block *ir_add_block(list *nodes)
{
    ir_block *block = allocate(1, sizeof *block);
    list_init(&block->instrs);
    list_insert_before(nodes, &block->node.link);
    return block;
}

void ir_remove_block(ir_function *function, ir_block *block)
{
    FOR_EACH(ir_instr, instr, &block->instrs)
        ir_remove(function, instr);
    list_remove(&block->node.link);
    free(block);
}

ir_construct *ir_add_construct(list *nodes, ir_node_kind kind, ir_instr *condition, unsigned part_count)
{
    ir_construct *construct = allocate(1, sizeof *construct);
    *construct = (ir_construct){.node.kind = kind, .condition = condition, .part_count = part_count};
    for (unsigned part = 0; part < part_count; part++)
        list_init(&construct->parts[part]);
    list_insert_before(nodes, &construct->node.link);
    return construct;
}

ir_instr *ir_last(const ir_block *block)
{
    return (ir_instr *)block->instrs.previous;
}

/* Any use that is left loses its value. */
void ir_remove(ir_function *function, ir_instr *instr)
{
    ir_rewrite_uses(instr, NULL);
    ir_set_source(&instr->sources[0], NOTHING);
    ir_set_source(&instr->sources[1], NOTHING);
    FOR_EACH(ir_phi_source, source, &instr->phi_sources)
        ir_remove_phi_source(source);
    list_remove(&instr->link);
    list_insert_before(function->freed.next, &instr->link);
}

void ir_set_source(ir_source *source, ir_value value)
{
    if (source->value.def)
        list_remove(&source->link);
    source->value = value;
    if (value.def)
        list_insert_before(&value.def->uses, &source->link);
}

void ir_rewrite_uses(ir_instr *old, ir_instr *replacement)
{
    FOR_EACH(ir_source, use, &old->uses) {
        ir_value value = use->value;
        value.def = replacement;
        ir_set_source(use, value);
    }
}

void ir_add_phi_source(ir_instr *phi, ir_block *predecessor, unsigned successor, ir_value value)
{
    ir_phi_source *source = allocate(1, sizeof *source);
    *source = (ir_phi_source){.source.user = phi, .predecessor = predecessor, .successor = successor};
    ir_set_source(&source->source, value);
    list_insert_before(&phi->phi_sources, &source->link);
}

void ir_remove_phi_source(ir_phi_source *source)
{
    ir_set_source(&source->source, NOTHING);
    list_remove(&source->link);
    free(source);
}

ir_value ir_phi_value(ir_instr *phi, const ir_block *predecessor, unsigned successor)
{
    ir_value found = NOTHING;
    FOR_EACH(ir_phi_source, source, &phi->phi_sources)
        if (source->predecessor == predecessor && source->successor == successor)
            found = source->source.value;
    REQUIRE(found.def != NULL);
    return found;
}

ir_builder ir_at_end(ir_function *function, ir_block *block)
{
    return (ir_builder){function, block, &block->instrs};
}

ir_builder ir_before(ir_function *function, ir_instr *instr)
{
    return (ir_builder){function, instr->block, &instr->link};
}

/* A scalar is repeated, as is the last component of a short vector. */
ir_value ir_whole(ir_instr *def)
{
    ir_value value = {def, {0}};
    for (unsigned component = 1; component < MOST_COMPONENTS; component++)
        value.swizzle[component] = value.swizzle[component - 1] + (component < def->components);
    return value;
}

ir_value ir_channel(ir_value value, unsigned component)
{
    uint8_t picked = value.swizzle[component];
    return (ir_value){value.def, {picked, picked, picked, picked}};
}

ir_value ir_build(ir_builder *builder, ir_op op, unsigned components, ir_value a, ir_value b)
{
    ir_function *function = builder->function;
    ir_instr *instr;
    if (list_is_empty(&function->freed)) {
        instr = allocate(1, sizeof *instr);
    } else {
        instr = (ir_instr *)function->freed.next;
        list_remove(&instr->link);
        function->reuse_count++;
    }
    *instr = (ir_instr){.block = builder->block, .op = op, .components = components};
    instr->name = op < OP_STORE_REGISTER ? function->name_count++ : 0;
    instr->sources[0].user = instr->sources[1].user = instr;
    list_init(&instr->phi_sources);
    list_init(&instr->uses);
    ir_set_source(&instr->sources[0], a);
    ir_set_source(&instr->sources[1], b);
    list_insert_before(builder->cursor, &instr->link);
    return ir_whole(instr);
}

ir_value ir_constant(ir_builder *builder, uint32_t number)
{
    ir_value constant = ir_build(builder, OP_CONSTANT, 1, NOTHING, NOTHING);
    constant.def->value[0] = number;
    return constant;
}

ir_value ir_load(ir_builder *builder, unsigned reg, unsigned components)
{
    ir_value loaded = ir_build(builder, OP_LOAD_REGISTER, components, NOTHING, NOTHING);
    loaded.def->reg = reg;
    return loaded;
}

void ir_store(ir_builder *builder, unsigned reg, unsigned components, ir_value value)
{
    ir_build(builder, OP_STORE_REGISTER, components, value, NOTHING).def->reg = reg;
}

void ir_goto(ir_builder *builder, ir_op op, ir_value condition, unsigned count, ir_block *const *successors)
{
    ir_build(builder, op, 1, condition, NOTHING);
    builder->block->successor_count = count;
    for (unsigned index = 0; index < count; index++)
        builder->block->successors[index] = successors[index];
}
