// kind: Nested bounds are shared, where each entry should get its own.
// flags: --bound-loops 10
// input: 1000
// expect: 10 100
// report: loops_guarded 2

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

void main() {
    for (uint i = 0; i < src[0]; i++) {
        dst[0]++;
        for (uint j = 0; j < src[0]; j++)
            dst[1]++;
    }
}
