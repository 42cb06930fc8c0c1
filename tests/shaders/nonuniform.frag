// kind: NonUniform must stay on the indices, pointers, loads and sampled images of descriptor arrays.
// targets: vulkan1.1 vulkan1.3

#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(set = 0, binding = 0) uniform sampler2D combined[];
layout(set = 1, binding = 0) uniform texture2D images[];
layout(set = 2, binding = 0) uniform sampler samplers[4];
layout(set = 3, binding = 0) buffer Material { uint uses; uint next; vec4 tint; } materials[];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint first;
layout(location = 0) out vec4 colour;

bool layer(inout uint index, out vec4 texel) {
    texel = texture(combined[nonuniformEXT(index)], uv);
    if (texel.a > 0.75) return false;
    texel *= materials[nonuniformEXT(index)].tint;
    atomicAdd(materials[nonuniformEXT(index)].uses, 1u);
    index = materials[nonuniformEXT(index)].next;
    return true;
}

void main() {
    nonuniformEXT uint chosen = first + 1u;
    colour = texture(nonuniformEXT(sampler2D(images[chosen], samplers[chosen & 3u])), uv);
    uint index = first;
    vec4 texel;
    for (int depth = 0; depth < 3 && layer(index, texel); depth++) colour += texel;
}
