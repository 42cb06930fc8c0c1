// kind: Of two descriptors that change places, one is moved twice.
// flags: --rebind 0:0=0:1 --rebind 0:1=0:0 --rebind 3:3=0:0
// input: 41
// expect: 42
// report: variables_rebound 2

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 1) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 0) buffer Dst { uint dst[]; };

void main() {
    dst[0] = src[0] + 1;
}
