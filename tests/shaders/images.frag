// kind: Image instructions with several operands in one mask, sparse results, texel pointers and interpolation.
// targets: vulkan1.0 vulkan1.3

#version 460
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
layout(set = 0, binding = 0) uniform sampler2D colours;
layout(set = 0, binding = 1) uniform sampler2DShadow shadows;
layout(set = 0, binding = 2, r32ui) uniform coherent uimage2D counts;
layout(set = 0, binding = 3, input_attachment_index = 0) uniform subpassInputMS behind;
layout(location = 0) centroid in vec2 uv;
layout(location = 0) out vec4 colour;
layout(depth_greater) out float gl_FragDepth;

bool resident(vec2 at, out vec4 texel) {
    if (sparseTexelsResidentARB(sparseTextureARB(colours, at, texel, 0.5))) return true;
    texel = textureGradOffsetClampARB(colours, at, dFdx(at), dFdyFine(at), ivec2(1, 2), 3.0);
    return false;
}

float lit(vec2 at) {
    const ivec2 taps[4] = ivec2[](ivec2(0, 0), ivec2(1, 0), ivec2(0, 2), ivec2(-1, -1));
    vec4 found = textureGatherOffsets(shadows, at, gl_FragCoord.z, taps);
    for (int i = 0; i < 4; i++)
        if (found[i] < 0.25) return found[i];
    return texture(shadows, vec3(at, 0.5));
}

void main() {
    vec4 texel;
    if (!resident(interpolateAtOffset(uv, gl_SamplePosition), texel)) imageAtomicAdd(counts, ivec2(gl_FragCoord.xy), 1u);
    float whole;
    int exponent;
    gl_FragDepth = modf(texel.x * 4.0, whole) + frexp(texel.y, exponent);
    colour = texel * lit(uv) + subpassLoad(behind, gl_SampleID) * (whole + float(exponent));
}
