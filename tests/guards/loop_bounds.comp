// kind: A loop is guarded though it is proved to stop, or is cut a trip early or late.
// flags: --bound-loops 10
// input: 10 11 4000000000
// expect: 10 10 10 10 11 10
// report: loops_guarded 5 loops_proved 1

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

void main() {
    for (uint i = 0; i < 10; i++)
        dst[0]++;
    for (uint i = 0; i < 11; i++)
        dst[1]++;
    for (uint i = 0; i < src[0]; i++)
        dst[2]++;
    for (uint i = 0; i < src[2]; i++)
        dst[3]++;
    uint n = 0;
    do
        dst[4]++;
    while (++n < src[1]);
    for (n = 0; n < src[2]; n++)
        if (n == src[0])
            break;
    dst[5] = n;
}
