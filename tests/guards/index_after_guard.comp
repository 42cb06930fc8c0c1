// kind: A test that only the exit of a loop implied is believed after a guard has added another exit.
// flags: --clamp-indices --bound-loops 10
// input: 1000
// expect: 4 990
// report: indices_clamped 1 loops_guarded 1

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

void main() {
    uint a[4] = uint[4](1, 2, 3, 4), i = src[0];
    while (i >= 4)
        i--;
    dst[0] = a[i];
    dst[1] = i;
}
