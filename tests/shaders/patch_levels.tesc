// kind: A tessellation control shader that reads the outputs of other invocations after a barrier.
// targets: vulkan1.0 vulkan1.3

#version 460
layout(vertices = 3) out;
layout(location = 0) in vec3 normal[];
layout(location = 0) out vec3 bent[];
layout(location = 1) patch out vec4 centre;

float level(vec4 a, vec4 b, inout float longest) {
    float size = distance(a, b);
    if (size < 0.01) return 1.0;
    longest = max(longest, size);
    for (float steps = 2.0; steps < 32.0; steps *= 2.0)
        if (size * 16.0 < steps) return steps;
    return 32.0;
}

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    bent[gl_InvocationID] = normalize(normal[gl_InvocationID]);
    barrier();
    if (gl_InvocationID != 0) return;
    vec4 corners[3] = vec4[](gl_out[0].gl_Position, gl_out[1].gl_Position, gl_out[2].gl_Position);
    float longest = 0.0;
    for (int i = 0; i < 3; i++) gl_TessLevelOuter[i] = level(corners[i], corners[(i + 1) % 3], longest);
    gl_TessLevelInner[0] = longest;
    centre = (corners[0] + corners[1] + corners[2]) / 3.0;
}
