// Structs passed and returned by value: a callee's changes to its copy must not reach the caller's.

typedef struct {
    uint count, weights[3];
    ulong total;
} Tally;

static __attribute__((noinline)) Tally advance(Tally tally, uint word)
{
    if (word & 1) goto weigh;
count:
    tally.count++;
    if (word % 3 == 0) return tally;
weigh:
    tally.weights[word % 3] += tally.count;
    tally.total = tally.total * 1000003 + tally.weights[tally.count % 3];
    word /= 2;
    if (word > 8) goto count;
    return tally;
}

static __attribute__((noinline)) ulong drain(Tally tally)
{
    while (tally.count % 4) tally.total += tally.weights[tally.count-- % 3];
    return tally.total;
}

// `start` is only read, since PoCL lets work-items see each other's changes to it.
kernel void struct_by_value(global const uint *in, global ulong *out, Tally start)
{
    uint id = get_global_id(0);
    Tally tally = start;
    ulong sum = 0;
    for (uint i = 0; i < 3; i++) {
        Tally trial = advance(tally, in[id + 16 * i]);
        sum += drain(trial) ^ drain(tally);
        if (trial.total & 1) tally = trial;
    }
    out[id] = sum + tally.count;
    out[16 + id] = tally.total;
}
