// kind: Cooperative vectors: longer than any vector, sized by an id, and taken by ordinary arithmetic.
// targets: vulkan1.3

#version 460
#extension GL_NV_cooperative_vector : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 32) in;
layout(set = 0, binding = 0) readonly buffer Network { uint layers; float16_t weights[]; };
layout(set = 0, binding = 1) buffer Data { float16_t data[]; };
#define Layer coopvecNV<float16_t, 24>

Layer infer(Layer given, uint layer, out bool settled) {
    Layer result;
    coopVecMatMulNV(result, given, gl_ComponentTypeFloat16NV, weights, layer * 2048u, gl_ComponentTypeFloat16NV,
                    24, 24, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 48);
    settled = result[20] < 0.0hf;
    if (settled) return given;
    return max(result, Layer(0.0hf));
}

void main() {
    Layer state;
    coopVecLoadNV(state, data, gl_GlobalInvocationID.x * 64u);
    bool settled = false;
    for (uint layer = 0u; layer < layers && !settled; layer++) state = infer(state, layer, settled) * 0.5hf + state;
    state[layers % 24u] = state[17];
    coopVecStoreNV(state + Layer(1.0hf), data, gl_GlobalInvocationID.x * 64u);
}
