// kind: A loop is proved by what the exit of an earlier one implied, before that got a guard.
// flags: --bound-loops 10
// input: 1000
// expect: 10 10
// report: loops_guarded 3 loops_proved 0

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

void main() {
    uint n = src[0], k = src[0];
    while (n >= 4)
        n++;
    for (uint i = 0; i < n; i++)
        dst[0]++;
    while (k != 0 && dst[1] < 10)
        dst[1]++;
}
