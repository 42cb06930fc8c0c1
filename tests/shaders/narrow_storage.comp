// kind: 8- and 16-bit types that may only be loaded, stored and converted: no constant, phi or undef may have them.
// targets: vulkan1.1 vulkan1.3

#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { f16vec4 halves[4]; int16_t shorts[4]; uint8_t bytes[]; };
layout(set = 0, binding = 1) buffer Dst { f16vec4 scaled; float16_t one; i16vec2 pair; uint8_t copied[]; };

bool widen(uint at, out vec4 value) {
    value = vec4(halves[at]);
    if (int(shorts[at]) > 2) return false;
    value *= float(uint(bytes[at]));
    return true;
}

void main() {
    vec4 sum = vec4(0.0), value;
    uint limit = 300u;
    float unit = 1.0;
    ivec2 signs = ivec2(-1, 1);
    for (uint at = 0u; at < 4u; at++) {
        copied[at] = bytes[at];
        if (widen(at, value)) sum += value;
    }
    scaled = f16vec4(sum);
    // Each conversion has a constant operand once the variables are values.
    one = float16_t(unit);
    pair = i16vec2(signs);
    copied[4] = uint8_t(limit);
}
