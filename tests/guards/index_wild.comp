// kind: An index from a buffer reaches the neighbours of a local, a private or a shared array, or of a matrix.
// flags: --clamp-indices
// input: 1000 4294967295 2
// expect: 4 4 3 7 8 9 14 15
// report: indices_clamped 8

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

uint kept[2] = uint[2](6, 7);
shared uint common_words[2][2];

void main() {
    uint a[4] = uint[4](1, 2, 3, 4);
    dst[0] = a[src[0]];
    dst[1] = a[src[1]];
    dst[2] = a[src[2]];
    dst[3] = kept[src[0]];
    common_words[1][0] = 8;
    common_words[0][src[2]] = 9;
    dst[4] = common_words[1][0];
    dst[5] = common_words[0][1];
    mat2 m = mat2(11, 12, 13, 14);
    dst[6] = uint(m[src[0]][src[1]]);
    dst[7] = (uvec3(11, 12, 13) + src[2])[src[0]];
}
