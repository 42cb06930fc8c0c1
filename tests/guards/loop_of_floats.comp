// kind: The count of a loop rests on floats.
// flags: --bound-loops 10
// input: 0
// expect: 4
// report: loops_guarded 1 loops_proved 0

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

void main() {
    for (float x = 0.0; x < 4.0; x += 1.0)
        dst[0]++;
}
