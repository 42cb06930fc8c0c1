// kind: A vertex shader with matrices, row-major blocks, push constants, clip distances and an invariant output.
// targets: vulkan1.0 vulkan1.3

#version 460
struct Bone { mat4x3 pose; float scale; };
layout(set = 0, binding = 0, row_major) uniform Skeleton { Bone bones[8]; vec4 planes[2]; };
layout(push_constant) uniform Push { mat4 projection; };
layout(location = 0) in vec3 position;
layout(location = 1) in uvec4 joints;
layout(location = 2) in vec4 weights;
layout(location = 0) out Varyings { vec3 world; flat uint used; noperspective float depth; } result;
out gl_PerVertex { invariant vec4 gl_Position; float gl_ClipDistance[2]; };

bool pose(uint slot, out Bone bone) {
    bone = Bone(mat4x3(1.0), 1.0);
    if (weights[slot] <= 0.0) return false;
    bone = bones[joints[slot] & 7u];
    return true;
}

void main() {
    precise vec3 sum = vec3(0.0);
    uint used = 0u;
    for (uint slot = 0u; slot < 4u; slot++) {
        Bone bone;
        if (!pose(slot, bone)) continue;
        sum += bone.pose * vec4(position, 1.0) * (bone.scale * weights[slot]);
        used++;
    }
    for (int i = 0; i < 2; i++) gl_ClipDistance[i] = dot(planes[i], vec4(sum, 1.0));
    gl_Position = projection * vec4(sum, 1.0);
    result.world = sum;
    result.used = used + uint(gl_VertexIndex + gl_BaseInstance);
    result.depth = gl_Position.z;
}
