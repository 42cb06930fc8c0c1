// kind: Cooperative matrices sized by specialization constants, carried round a loop and indexed by element.
// targets: vulkan1.1 vulkan1.3

#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 32) in;
layout(constant_id = 0) const uint TILE = 16u;
layout(set = 0, binding = 0) readonly buffer Src { uint tiles; float16_t src[]; };
layout(set = 0, binding = 1) buffer Dst { float dst[]; };
#define Left coopmat<float16_t, gl_ScopeSubgroup, TILE, TILE, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, TILE, TILE, gl_MatrixUseB>
#define Sum coopmat<float, gl_ScopeSubgroup, TILE, TILE, gl_MatrixUseAccumulator>

bool accumulate(uint tile, inout Sum sum) {
    if (tile >= tiles) return false;
    Left left;
    Right right;
    coopMatLoad(left, src, tile * TILE, TILE, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(right, src, tile * TILE * TILE, TILE, gl_CooperativeMatrixLayoutColumnMajor);
    sum = coopMatMulAdd(left, right, sum);
    return true;
}

void main() {
    Sum sums[2];
    sums[0] = Sum(0.0);
    sums[1] = Sum(1.0);
    for (uint tile = 0u; accumulate(tile, sums[0]); tile++) sums[1] = sums[1] * 0.5 + sums[0];
    sums[0][0] = sums[1][1] + Sum(2.0)[3];
    for (int i = 0; i < sums[0].length(); i++) sums[0][i] = max(sums[0][i], 0.0);
    coopMatStore(-sums[0] + Sum(2.0) * Sum(3.0), dst, 0, TILE, gl_CooperativeMatrixLayoutRowMajor);
}
