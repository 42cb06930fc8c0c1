// kind: Specialization constants of every kind: operations, composites, array sizes and the workgroup size.
// targets: vulkan1.0 vulkan1.2 vulkan1.3

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 2, local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 2) const int TAPS = 3;
layout(constant_id = 3) const bool MIRROR = false;
layout(constant_id = 4) const float GAIN = 1.5;
layout(constant_id = 5) const uint64_t WIDE = 0x100000002ul;
layout(constant_id = 6) const double FINE = 0.1lf;
const int SPAN = TAPS * 2 + 1;
const ivec3 STEPS = ivec3(TAPS, -SPAN, 4);
const ivec2 PICKED = STEPS.zx << 1;
const uint START = MIRROR && TAPS > 2 ? uint(SPAN) % 5u : (WIDE >> 32 > 0ul ? 1u : 2u);
layout(set = 0, binding = 0) readonly buffer Src { float src[]; };
layout(set = 0, binding = 1) buffer Dst { float dst[]; };
shared float tile[gl_WorkGroupSize.x * gl_WorkGroupSize.y];

float first_above(float window[SPAN], float level) {
    for (int i = 0; i < SPAN; i++)
        if (window[MIRROR ? SPAN - 1 - i : i] > level) return window[i] * GAIN;
    return float(FINE);
}

void main() {
    float window[SPAN], fixed_size[7];
    for (int i = 0; i < window.length(); i++) window[i] = src[START + uint(i)];
    for (int i = 0; i < 7; i++) fixed_size[i] = float(i * PICKED.y);
    window[0] += fixed_size[TAPS];
    tile[gl_LocalInvocationIndex] = first_above(window, 0.5);
    barrier();
    switch (TAPS) {
    case 3: dst[0] = window[TAPS];
    case 4: dst[1] = tile[gl_LocalInvocationIndex] + float(STEPS.y); break;
    default: dst[2] = float(gl_WorkGroupSize.x);
    }
}
