// kind: A function is proved for one call, and used by another.
// flags: --clamp-indices
// input: 50
// expect: 2 4
// report: indices_clamped 1 indices_proved 1

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

uint pick(uint i) {
    uint a[4] = uint[4](1, 2, 3, 4);
    return a[i];
}

void main() {
    dst[0] = pick(src[0] >> 5 & 1);
    dst[1] = pick(src[0]);
}
