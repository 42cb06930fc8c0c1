// kind: A clamp is left out on a fact about a float.
// flags: --clamp-indices
// input: 1073741824
// expect: 3 3 3 6
// report: indices_clamped 4 indices_proved 0

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

void main() {
    uint a[4] = uint[4](1, 2, 3, 4);
    float f = uintBitsToFloat(src[0]);
    dst[0] = a[int(clamp(f, 0.0, 3.0))];
    if (f >= 0.0 && f < 4.0)
        dst[1] = a[uint(f)];
    dst[2] = a[min(f, 1.0) > 2.0 ? 100 : 2];
    int i = 0;
    for (float x = 0.0; x < 3.0; x += 1.0)
        dst[3] += a[i++];
}
