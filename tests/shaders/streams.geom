// kind: A geometry shader that emits to two streams from a helper, so stores to outputs must keep their order.
// targets: vulkan1.0 vulkan1.3

#version 460
layout(triangles, invocations = 2) in;
layout(points, max_vertices = 8) out;
layout(location = 0) in float size[];
layout(location = 0, stream = 0) out vec2 corner;
layout(location = 1, stream = 1, xfb_buffer = 0, xfb_offset = 0, xfb_stride = 4) out float captured;

bool emit(int vertex, vec2 offset, inout int emitted) {
    if (size[vertex] < 0.1) return false;
    gl_Position = gl_in[vertex].gl_Position + vec4(offset, 0.0, 0.0);
    gl_Layer = gl_InvocationID;
    corner = offset;
    EmitStreamVertex(0);
    return ++emitted < 5;
}

void main() {
    const vec2 offsets[2] = vec2[](vec2(-1.0, 0.5), vec2(1.0, 0.25));
    int emitted = 0;
    for (int vertex = 0; vertex < 3; vertex++)
        for (int side = 0; side < 2; side++)
            if (!emit(vertex, offsets[side], emitted)) break;
    EndStreamPrimitive(0);
    captured = float(emitted);
    EmitStreamVertex(1);
}
