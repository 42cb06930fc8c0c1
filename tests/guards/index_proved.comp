// kind: Indices that masks, tests, counters and built-ins keep in bounds get needless clamps.
// flags: --clamp-indices --bound-loops 10
// input: 6 2
// expect: 3 3 3 10 1 3
// report: indices_clamped 0 indices_proved 6 loops_guarded 0 loops_proved 1

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

void main() {
    uint a[4] = uint[4](1, 2, 3, 4), n = src[0], k = src[1];
    dst[0] = a[n & 3];
    dst[1] = a[n % 4];
    if (k < 4)
        dst[2] = a[k];
    for (int i = 0; i < 4; i++)
        dst[3] += a[i];
    dst[4] = a[gl_LocalInvocationID.x];
    dst[5] = a[int(n) % 4];
}
