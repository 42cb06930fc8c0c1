// Barriers in a loop made of gotos and in a helper, around divergent jumps, with both kinds of local memory.

static __attribute__((noinline)) uint from_neighbour(local uint *shared, uint lane, uint word)
{
    shared[lane] = word;
    barrier(CLK_LOCAL_MEM_FENCE);
    word = shared[(lane + 1) % 8];
    barrier(CLK_LOCAL_MEM_FENCE);
    return word;
}

kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void barriers(global const uint *in, global uint *out, local uint *shared, uint limit)
{
    local uint sums[8];
    uint id = get_global_id(0), lane = get_local_id(0), word = in[id], distance = 1;
    if (in[get_group_id(0)] % 8 == 0) return; // The whole group leaves or stays.

scan:
    sums[lane] = word;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < distance) goto wait;
    word += sums[lane - distance];
    if (word & 1) goto odd;
even:
    word = word / 2 + limit;
    if (word % 3 == 0) goto wait;
odd:
    word ^= in[word & 63];
    if (word > 300) goto even;
wait:
    barrier(CLK_LOCAL_MEM_FENCE);
    distance *= 2;
    if (distance < 8) goto scan;

    out[id] = word * 3 + from_neighbour(shared, lane, word);
}
