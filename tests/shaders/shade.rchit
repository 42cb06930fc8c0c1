// kind: A closest-hit shader with a shader record, two payloads and a scene reached through an address.
// targets: vulkan1.2 vulkan1.3

#version 460
#extension GL_EXT_ray_tracing : require
struct Hit { vec3 tint; float distance; };
layout(shaderRecordEXT, std430) buffer Record { vec4 lamps[2]; uvec2 scene; };
layout(location = 0) rayPayloadInEXT Hit hit;
layout(location = 1) rayPayloadEXT bool blocked;
hitAttributeEXT vec2 weights;

float light_from(vec4 lamp, vec3 point) {
    if (lamp.w < 0.125) return 0.0;
    blocked = true;
    traceRayEXT(accelerationStructureEXT(scene), 12u, 0xffu, 0u, 1u, 1u, point, 0.01, lamp.xyz - point, 1.0, 1);
    return blocked ? 0.0 : lamp.w;
}

void main() {
    Hit found = Hit(vec3(weights, 1.0), gl_HitTEXT);
    vec3 point = gl_ObjectToWorldEXT * vec4(gl_ObjectRayOriginEXT + gl_HitTEXT * gl_ObjectRayDirectionEXT, 1.0);
    for (int i = 0; i < 2; i++) found.tint += light_from(lamps[i], point);
    hit = found;
}
