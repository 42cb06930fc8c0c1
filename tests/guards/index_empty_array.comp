// kind: An index into an empty run-time array is clamped to an element that does not exist.
// flags: --clamp-indices
// input: 0 7
// expect: 1 1 1 1
// report: run_time_indices_clamped 4

#version 450
layout(local_size_x = 1) in;
// Both arrays start where their buffers end.
layout(set = 0, binding = 0) readonly buffer Src { uint src[256]; uvec2 no_src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[256]; uint no_dst[]; };

void main() {
    dst[0] = no_src[0].y + 1;
    dst[1] = no_src[src[1]].x + 1;
    no_dst[src[0]] = 5;
    dst[2] = atomicAdd(no_dst[src[0]], 1) + 1;
    dst[3] = 1;
}
