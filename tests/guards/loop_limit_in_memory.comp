// kind: A limit is taken not to change because its buffer is read-only, though it may be bound twice.
// flags: --bound-loops 300
// input: 3
// expect: 3
// report: loops_guarded 1

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

layout(set = 0, binding = 0) readonly buffer Fixed { uint limit; };

void main() {
    for (uint i = 0; i != (limit & 255); i++)
        dst[0]++;
}
