// Jumps out of one, two and three loops and out of a switch, into a loop's body, and back to the start.

kernel void nested_exits(global const uint *in, global uint *out, uint limit)
{
    uint id = get_global_id(0), sum = id, restarts = 0, i, j = 0, k = 0;
restart:
    i = 0;
    if (in[id + restarts] % 4 == 0) goto middle;
    for (; i < limit; i++) {
        for (j = 0; j < 3; j++) {
            for (k = 0; k <= j; k++) {
                sum = sum * 33 + in[sum & 255];
                switch (sum % 37) {
                case 0: goto found;
                case 1: sum ^= in[i]; // Falls through.
                case 2: sum += 7; break;
                case 3:
                case 4: goto next_row;
                case 5: continue;
                case 6: if (restarts++ < 3) goto restart; // Falls through.
                case 7: goto next_column;
                case 8: out[id] = ~sum; return;
                default: sum -= k;
                }
                out[16 + id] ^= sum;
            }
        middle:
            sum += 1000 * j;
        next_column:;
        }
        sum = rotate(sum, 3u);
    next_row:;
    }
    sum = -sum;
found:
    out[id] = sum;
    out[32 + id] = i << 12 | j << 8 | k << 4 | restarts;
}
