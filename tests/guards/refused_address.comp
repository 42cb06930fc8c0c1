// kind: An access through a buffer reference is let through.
// flags: --clamp-indices
// refused: physical-pointers

#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

layout(buffer_reference) buffer Words { uint words[]; };

void main() {
    dst[0] = Words(uvec2(src[0], src[1])).words[src[2]];
}
