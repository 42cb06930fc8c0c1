// The shader of `make demo`: a row blur through shared memory. `make generate` compiles it to blur.spv.
#version 450
layout(local_size_x = 64) in;
layout(constant_id = 0) const int RADIUS = 2;
layout(set = 0, binding = 0) readonly buffer Source { uint palette_index; float pixels[]; };
layout(set = 0, binding = 1) writeonly buffer Target { float blurred[]; };
layout(set = 0, binding = 2) uniform Palette { vec4 gains[16]; };

shared float tile[72];

float weight(int distance) {
    if (distance == 0) return 0.4;
    return 0.2 / float(abs(distance));
}

void main() {
    uint lane = gl_LocalInvocationID.x, first = gl_WorkGroupID.x * 64u;
    for (uint i = lane; i < 72u; i += 64u)
        tile[i] = pixels[first + i];
    barrier();

    float sum = 0.0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++)
        sum += weight(offset) * tile[int(lane) + 4 + offset];
    blurred[first + lane] = sum * gains[palette_index].x;
}
