// kind: A guard leaves with undefined values, where only a break defined them.
// flags: --bound-loops 10
// input: 1000
// expect: 0 11 0
// report: loops_guarded 2

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

void main() {
    uint found, n = 0;
    while (true) {
        if (++n == src[0]) {
            found = src[n] + 1;
            break;
        }
    }
    dst[0] = found;
    dst[1] = n;
    for (uint i = 0;; i++)
        if (i == src[0]) {
            dst[2] = i;
            return;
        }
}
