// kind: An atomic on an image is let through.
// flags: --clamp-indices
// refused: texel-pointers

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

layout(set = 0, binding = 2, r32ui) uniform uimage2D picture;

void main() {
    dst[0] = imageAtomicAdd(picture, ivec2(src[0]), 1);
}
