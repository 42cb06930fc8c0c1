// kind: A variable that was never written is taken to hold what suits the compiler.
// flags: --clamp-indices
// input: 0 1
// expect: 0 0 0 5 1
// report: indices_clamped 0

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

uint never_written;

uint fresh(uint set) {
    uint a[2];
    if (set != 0)
        a[set & 1] = 5;
    return a[src[1] & 1];
}

void main() {
    uint x, a[4] = uint[4](1, 2, 3, 4), unset;
    if (src[0] != 0)
        x = 5;
    dst[0] = x;
    dst[1] = never_written;
    for (uint i = 0; i < 2; i++)
        dst[3 - i] = fresh(1 - i);
    dst[4] = a[unset];
}
