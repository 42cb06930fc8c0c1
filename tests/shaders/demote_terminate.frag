// kind: Demotion goes on running and termination does not, in helpers that a loop's body and its step both call.
// targets: vulkan1.1 vulkan1.3

#version 460
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
layout(location = 0) in vec4 alpha;
layout(location = 0) out vec4 colour;

int test(int i, out bool helper) {
    helper = helperInvocationEXT();
    if (alpha[i] > 0.85) terminateInvocation;
    if (alpha[i] > 0.3) return 1;
    demote;
    helper = helperInvocationEXT();
    return 2;
}

void main() {
    bool helpers[2] = bool[](false, false);
    float sum = 0.0;
    for (int i = 0; i < 4; i += test(i, helpers[0])) sum += fwidth(alpha[i]) * float(test(3 - i, helpers[1]));
    colour = vec4(sum, helpers[0], helpers[1], 1.0);
}
