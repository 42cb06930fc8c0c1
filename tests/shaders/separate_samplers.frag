// kind: A call stands between OpSampledImage and its use, so inlining splits the block that they must share.
// targets: vulkan1.0 vulkan1.3

#version 460
layout(set = 0, binding = 0) uniform texture2D layers[3];
layout(set = 0, binding = 1) uniform sampler linear;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

vec2 wrap(vec2 at) {
    for (int i = 0; i < 3; i++) {
        if (at.x < 0.25) return at;
        at = at.yx * 0.5;
    }
    return -at;
}

vec4 fetch(texture2D image, sampler how, vec2 at) {
    if (at.y < 0.125) return textureLod(sampler2D(image, how), at, wrap(at).x);
    return texture(sampler2D(image, how), wrap(at));
}

void main() {
    colour = texture(sampler2D(layers[0], linear), wrap(uv), wrap(uv.yx).y);
    for (int i = 1; i < 3; i++) colour += fetch(layers[i], linear, uv * float(i));
}
