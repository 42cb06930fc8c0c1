// Early returns in helpers that are called from loop tests and steps, and a loop that a switch enters midway.

// Left for tepui to inline, at any level of optimization.
#define HELPER static __attribute__((noinline))

HELPER int find(global const uint *in, uint from, uint remainder, uint *looked)
{
    for (uint row = 0; row < 4; row++) {
        for (uint column = 0; column < 3; column++) {
            uint word = in[(from + row * 16 + column) & 255];
            ++*looked;
            if (word % 11 == remainder) return row * 3 + column;
            if (word > 240) goto give_up;
            if (word < 30) break;
        }
    }
    return -1;
give_up:
    *looked += 100;
    return -2;
}

HELPER uint stride(global const uint *in, uint at, uint *looked)
{
    if (at & 1) return 1;
    int place = find(in, at, at % 11, looked);
    if (place < 0) return -place;
    return place + 1u;
}

HELPER uint duff(global const uint *in, uint count)
{
    uint sum = 0, laps = count / 4 + 1;
    switch (count % 4) {
        do {
        case 0: sum = sum * 3 + *in++;
        case 3: sum = sum * 5 + *in++;
        case 2: if (*in % 16 == 0) return ~sum;
        case 1: sum = sum * 7 + *in++;
        } while (--laps);
    }
    return sum;
}

kernel void helpers(global const uint *in, global uint *out, uint limit)
{
    uint id = get_global_id(0), looked = 0, sum = 0;
    if (in[id] < 20) return;
    for (uint at = id; at < id + limit && find(in, at, 3, &looked) != 2; at += stride(in, at, &looked)) {
        if (in[at] % 5 == 0) continue;
        sum += duff(in + at, in[at] % 16);
        if (sum % 9 == 0) goto done;
    }
    sum ^= 0x5555;
done:
    out[id] = sum;
    out[16 + id] = looked;
}
