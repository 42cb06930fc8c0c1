// kind: Fragment extensions: an ordered critical section, barycentrics with per-vertex inputs, and the clock.
// targets: vulkan1.1 vulkan1.3

#version 460
#extension GL_ARB_fragment_shader_interlock : require
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_EXT_shader_realtime_clock : require
layout(pixel_interlock_ordered, early_fragment_tests) in;
layout(set = 0, binding = 0, rgba16f) uniform coherent image2D canvas;
layout(location = 0) pervertexEXT in vec4 corners[];
layout(location = 0) out uvec2 elapsed;

void over(inout vec4 below) {
    for (int i = 0; i < 3; i++) {
        if (corners[i].a > 0.75) return;
        below += corners[i] * gl_BaryCoordEXT[i];
    }
}

void main() {
    uvec2 start = clockRealtime2x32EXT();
    beginInvocationInterlockARB();
    vec4 pixel = imageLoad(canvas, ivec2(gl_FragCoord.xy));
    over(pixel);
    imageStore(canvas, ivec2(gl_FragCoord.xy), pixel);
    endInvocationInterlockARB();
    elapsed = clockRealtime2x32EXT() + start;
}
