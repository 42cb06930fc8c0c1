// Private arrays under counters and computed indices, and a pointer that walks one, in a stack machine.

kernel void private_arrays(global const uint *in, global uint *out, uint limit)
{
    uint id = get_global_id(0), stack[6], grid[3][4], depth = 1, at = id;
    for (int i = 0; i < 6; i++) stack[i] = in[id + i] + i;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) grid[row][column] = stack[row + column] * (row + 2);

next:
    if (at > id + limit + 8) goto stop;
    switch (in[at++] % 5) {
    case 0: goto pop;
    case 1: grid[stack[depth] % 3][at & 3] += depth; goto next;
    case 2: stack[depth] ^= grid[at % 3][stack[0] & 3]; goto next;
    }
    if (depth == 5) goto pop;
    stack[depth + 1] = stack[depth] * 3 + at;
    depth++;
    goto next;
pop:
    if (depth == 0) goto next;
    depth--;
    stack[depth] += stack[depth + 1];
    if (stack[depth] % 4 == 0) goto pop;
    goto next;

stop:;
    uint sum = depth, path[4] = { 1, 2, 3, 4 };
    for (int i = 0; i < 12; i++) sum = sum * 17 + grid[i / 4][i % 4];
    for (uint *step = path + (sum & 1); step != path + 4; step++) *step += stack[*step];
    out[id] = sum;
    out[16 + id] = path[0] + 3 * path[1] + 5 * path[2] + 7 * path[3];
}
