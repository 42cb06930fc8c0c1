// kind: RelaxedPrecision on variables, members, parameters, results and functions.
// targets: vulkan1.0 vulkan1.3

#version 460
precision mediump float;
struct Light { lowp vec3 tint; highp float reach; };
layout(set = 0, binding = 0) uniform Lights { Light lights[3]; };
layout(location = 0) in highp float depth;
layout(location = 0) out lowp vec4 colour;

lowp vec3 shade(Light light, inout mediump int hits) {
    if (light.reach < depth) return vec3(0.0);
    hits++;
    return light.tint * (light.reach - depth);
}

void main() {
    int hits = 0;
    vec3 sum = vec3(0.125);
    for (int i = 0; i < 3; i++) sum += shade(lights[i], hits);
    colour = vec4(sum, float(hits));
}
