/* The loops of compute kernels. */

kernel void grid_stride(global float *a, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        a[i] *= 2;
}

kernel void reduce(global float *a, local float *shared)
{
    size_t id = get_local_id(0);
    for (size_t half_size = get_local_size(0) / 2; half_size > 0; half_size >>= 1) {
        if (id < half_size)
            shared[id] += shared[id + half_size];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    a[id] = shared[id];
}

kernel void scan(local uint *shared)
{
    uint id = get_local_id(0);
    for (uint offset = 1; offset < 256; offset <<= 1) {
        uint left = id >= offset ? shared[id - offset] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[id] += left;
    }
}

kernel void blur(global const float *in, global float *out, int width, int radius)
{
    int x = get_global_id(0), reach = clamp(radius, 0, 12);
    for (int at = max(x - reach, 0); at <= min(x + reach, width - 1); at++)
        out[x] += in[at];
    for (int offset = -reach; offset <= reach; offset++)
        out[x] += in[x + offset];
}

kernel void load_tile(global const float4 *in, local float4 *tile)
{
    for (uint i = get_local_id(0); i < 1024; i += 64)
        tile[i] = in[i];
}

kernel void escape(global uint *out, float2 c)
{
    uint steps = 0;
    for (float2 z = 0; steps < 500 && dot(z, z) < 4; steps++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    *out = steps;
}

kernel void vector_counter(global int *out)
{
    for (int2 at = (int2)(0, 300); at.y > 0; at += (int2)(1, -3))
        out[at.x] = at.y;
}

kernel void spin(volatile global int *lock)
{
    while (atomic_cmpxchg(lock, 0, 1))
        ;
}
