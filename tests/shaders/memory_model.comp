// kind: The Vulkan memory model puts scope ids among the memory operands; subgroup operations and loop hints.
// targets: vulkan1.1 vulkan1.3

#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_null_initializer : require
layout(local_size_x = 32) in;
layout(set = 0, binding = 0) workgroupcoherent buffer Queue { uint ready; uint items[]; };
layout(set = 0, binding = 1) volatile buffer Dst { uint dst[]; };
shared uint total = {};

bool wait(out uint item) {
    item = 0u;
    [[dont_unroll]] for (int spin = 0; spin < 3; spin++) {
        if (atomicLoad(ready, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) == 0u) continue;
        item = subgroupClusteredAdd(items[spin], 4u);
        return true;
    }
    return false;
}

void main() {
    uint item, parts[2];
    [[dependency_length(2)]] for (int i = 0; i < 2; i++) {
        [[dont_flatten]] if (wait(item)) parts[i] = subgroupExclusiveAdd(item);
        else parts[i] = subgroupBallotBitCount(subgroupBallot(item == 0u));
    }
    atomicAdd(total, parts[0]);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
    items[gl_LocalInvocationIndex] = total + items.length();
    dst[0] = parts[1] + dst[1];
}
