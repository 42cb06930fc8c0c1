// kind: An index is proved against the default length of an array, not the one that is set.
// flags: --clamp-indices --spec 0=3 --spec 1=5
// input: 7
// expect: 2 2 2
// report: indices_clamped 2

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

layout(constant_id = 0) const uint LENGTH = 8;
layout(constant_id = 1) const uint PLACE = 0;
shared uint a[LENGTH];

void main() {
    for (uint i = 0; i < LENGTH; i++)
        a[i] = i;
    dst[0] = a[src[0] & 7];
    dst[1] = a[PLACE];
    dst[2] = a.length() - 1;
}
