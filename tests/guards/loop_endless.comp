// kind: A guard leaves a loop that has no exit for a block that is marked unreachable.
// flags: --bound-loops 10
// input: 0
// expect: 11 0 1
// report: loops_guarded 2

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

uint spin() {
    while (true)
        dst[0]++;
    return 1;
}

void main() {
    dst[2] = 1;
    while (src[0] == 0)
        if (dst[2] == 1)
            dst[1] = spin();
}
