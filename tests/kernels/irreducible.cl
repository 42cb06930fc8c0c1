// Loops with several entries, one inside another, whose values are read after different exits.

kernel void irreducible(global const uint *in, global uint *out, uint limit)
{
    uint id = get_global_id(0), bits = in[id] | in[id + 16] << 8, a = id, b = 1, fuel = limit + 20;
    if (bits & 1) goto second;
    if (bits & 2) goto inner_second;
first:
    a = a * 31 + in[b & 255];
    if (fuel-- == 0) goto tired;
    if (a & 4) goto inner_second;
inner_first:
    b += a ^ in[fuel];
    if (fuel-- == 0) goto done;
    if ((b & 7) == 1) goto second;
inner_second:
    a = rotate(a, 5u) - in[a & 127];
    if (fuel-- == 0) goto tired;
    if (a & 3) goto inner_first;
second:
    {
        uint swapped = a; // A swap on a back edge shows values that are copied in the wrong order.
        a = b;
        b = swapped;
    }
    out[32 + id] += a;
    if ((a + b) % 13 == 0) goto done;
    goto first;
tired:
    b = ~b;
done:
    out[id] = a;
    out[16 + id] = b * 64 + fuel;
}
