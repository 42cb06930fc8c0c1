// kind: A function that discards is called from a continue construct, where no kill may be inlined.
// targets: vulkan1.0 vulkan1.2 vulkan1.3

#version 460
layout(location = 0) in vec4 alpha;
layout(location = 0) out vec4 colour;

void reject(float value) {
    if (value > 0.8) discard;
}

int next(int i, inout float sum) {
    if (i == 1) return 2;
    reject(alpha[i]);
    sum += alpha[i];
    return i + 1;
}

float never_returns() {
    discard;
    return 0.0;
}

void main() {
    float sum = 0.0;
    for (int i = 0; i < 4; i = next(i, sum)) {
        if (alpha[i] < 0.1) continue;
        sum *= 0.5;
    }
    int left = 2;
    do {
        sum += 0.25;
    } while (next(left--, sum) > 2);
    reject(sum - 1.0);
    colour = vec4(sum > 3.0 ? never_returns() : sum);
}
