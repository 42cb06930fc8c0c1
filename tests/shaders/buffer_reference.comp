// kind: Forward-declared physical pointers in a cycle of types, held in variables and cast to and from integers.
// targets: vulkan1.1 vulkan1.3

#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer List { Node head; uint size; };
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; List owner; uint key; uint hits; };
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(push_constant) uniform Push { List list; uvec2 results; uint wanted; };
struct Cursor { Node at; uint steps; };

bool find(uint key, inout Cursor cursor, out Node before) {
    before = cursor.at;
    for (; cursor.steps < 4u && uint64_t(cursor.at) != 0ul; cursor.steps++) {
        if (cursor.at.key == key) return true;
        before = cursor.at;
        cursor.at = cursor.at.next;
    }
    return false;
}

void main() {
    Cursor cursor = Cursor(list.head, 0u);
    restrict Word result = Word(results);
    Node before;
    if (find(wanted, cursor, before)) {
        before.next = cursor.at.next;
        atomicAdd(cursor.at.hits, 1u);
        cursor.at.owner.size--;
    }
    result[cursor.steps].value = before.key;
}
