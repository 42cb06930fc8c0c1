// kind: debugPrintf is a non-semantic instruction with a string operand and an effect that people rely on.
// targets: vulkan1.1 vulkan1.3

#version 460
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { vec2 points[]; };

bool checked(uint at, out vec2 point) {
    point = points[at];
    if (point.x < 0.5) return true;
    debugPrintfEXT("point %u is \"%v2f\";\tonly printed: %f\n", at, point, length(point));
    return false;
}

void main() {
    debugPrintfEXT("");
    vec2 point;
    for (uint at = 0u; at < 3u; at++)
        if (checked(at, point)) points[at] = point.yx;
}
