// kind: A ray query is a variable that can never be a value, here passed to a helper.
// targets: vulkan1.2 vulkan1.3

#version 460
#extension GL_EXT_ray_query : require
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;
layout(set = 0, binding = 1) buffer Rays { vec4 rays[]; };

bool nearest(rayQueryEXT query, out float distance) {
    distance = 0.0;
    for (int step = 0; step < 4 && rayQueryProceedEXT(query); step++) {
        if (rayQueryGetIntersectionTypeEXT(query, false) != gl_RayQueryCandidateIntersectionTriangleEXT) {
            rayQueryGenerateIntersectionEXT(query, 0.5);
        } else if (rayQueryGetIntersectionBarycentricsEXT(query, false).x > 0.5) {
            rayQueryTerminateEXT(query);
            return false;
        } else {
            rayQueryConfirmIntersectionEXT(query);
        }
    }
    distance = rayQueryGetIntersectionTEXT(query, true);
    return rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
}

void main() {
    uint me = gl_GlobalInvocationID.x;
    rayQueryEXT query;
    for (int i = 0; i < 2; i++) {
        rayQueryInitializeEXT(query, scene, 0u, 0xffu, vec3(i), 0.01, rays[me].xyz, 100.0);
        float distance;
        if (nearest(query, distance)) rays[me].w += distance;
    }
}
