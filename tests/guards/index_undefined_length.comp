// kind: The length of an array rests on a specialization that divides by zero.
// flags: --clamp-indices --spec 0=0
// input: 100
// expect: 6 5
// report: indices_clamped 1

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

layout(constant_id = 0) const uint PARTS = 2;
shared uint a[6 / PARTS];

void main() {
    for (uint i = 0; i < a.length(); i++)
        a[i] = i;
    dst[0] = a.length();
    dst[1] = a[src[0]];
}
