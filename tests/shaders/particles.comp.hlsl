// kind: HLSL after legalization: structured buffers, byte buffers and a function with merged returns.
// targets: vulkan1.0 vulkan1.3
// flags: -e main

struct Particle { float3 place; float life; float4 path[2]; };
[[vk::binding(0)]] StructuredBuffer<Particle> old;
[[vk::binding(1)]] RWByteAddressBuffer tally;
[[vk::binding(2)]] RWStructuredBuffer<Particle> living;
groupshared uint dead;

bool advance(inout Particle particle) {
    for (int i = 0; i < 2; i++) {
        if (particle.life < 0.125) return false;
        particle.place += particle.path[i].xyz;
        particle.life -= particle.path[i].w * 0.125;
    }
    return true;
}

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    Particle particle = old[id.x];
    if (advance(particle)) living[id.x] = particle;
    else InterlockedAdd(dead, 1);
    GroupMemoryBarrierWithGroupSync();
    tally.Store2(8 * id.x, uint2(dead, asuint(particle.life)));
}
