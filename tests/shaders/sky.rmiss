// kind: A miss shader that passes a member of its payload as an out parameter.
// targets: vulkan1.2 vulkan1.3

#version 460
#extension GL_EXT_ray_tracing : require
struct Hit { vec3 tint; float distance; };
layout(location = 0) rayPayloadInEXT Hit hit;

void sky(float height, out vec3 tint) {
    vec4 bands[3] = vec4[](vec4(0.25, 0.25, 0.25, 0.0), vec4(1.0, 0.5, 0.25, 0.25), vec4(0.5, 0.75, 1.0, 0.5));
    for (int i = 0; i < bands.length(); i++) {
        tint = bands[i].rgb;
        if (height < bands[i].w) return;
    }
    tint *= height;
}

void main() {
    sky(gl_WorldRayDirectionEXT.y, hit.tint);
    hit.distance = -1.0;
}
