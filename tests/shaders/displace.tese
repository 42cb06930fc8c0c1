// kind: A tessellation evaluation shader with patch inputs and a sampler passed to a function.
// targets: vulkan1.0 vulkan1.3

#version 460
layout(triangles, fractional_odd_spacing, cw) in;
layout(set = 0, binding = 0) uniform sampler2D heights;
layout(location = 0) in vec3 bent[];
layout(location = 1) patch in vec4 centre;
struct Point { vec4 position; vec3 normal; };

void blend(out Point point) {
    point = Point(vec4(0.0), vec3(0.0));
    for (int i = 0; i < 3; i++) {
        point.position += gl_TessCoord[i] * gl_in[i].gl_Position;
        point.normal += gl_TessCoord[i] * bent[i];
    }
}

float height(sampler2D map, vec2 at) {
    if (any(lessThan(at, vec2(0.0)))) return 0.0;
    return textureLodOffset(map, at, 1.0, ivec2(1, -1)).x;
}

void main() {
    Point point;
    blend(point);
    point.position.xyz += point.normal * height(heights, point.position.xy - centre.xy);
    gl_Position = point.position;
}
