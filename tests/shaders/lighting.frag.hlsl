// kind: HLSL before legalization: a wrapped entry point, structs as its interface, and semantics as strings.
// targets: vulkan1.0 vulkan1.3
// flags: -e main -Od -fhlsl_functionality1

struct Lamp { float3 place; float reach; };
struct Pixel { float4 position : SV_Position; float2 uv : TEXCOORD0; nointerpolation uint lamps : COUNT; };
struct Targets { float4 colour : SV_Target0; float glow : SV_Target1; };
[[vk::binding(0)]] cbuffer Scene { row_major float3x3 turn; Lamp lamps[4]; };
[[vk::binding(1)]] Texture2D albedo;
[[vk::binding(2)]] SamplerState how;
static float brightest = 0;

bool reaches(Lamp lamp, float3 at, out float strength) {
    strength = 0;
    if (lamp.reach < 0.125) return false;
    strength = saturate(lamp.reach / (1 + distance(mul(turn, at), lamp.place)));
    brightest = max(brightest, strength);
    return true;
}

Targets main(Pixel pixel) {
    Targets targets = (Targets)0;
    float4 base = albedo.Sample(how, pixel.uv);
    clip(base.a - 0.0625);
    [loop] for (uint i = 0; i < min(pixel.lamps, 4); i++) {
        float strength;
        [branch] if (reaches(lamps[i], pixel.position.xyz, strength)) targets.colour += base * strength;
    }
    targets.glow = brightest;
    return targets;
}
