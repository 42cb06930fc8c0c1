/* clrun: run one OpenCL kernel from a SPIR-V module on seeded arguments and print hashes of what it wrote.
 *
 *   cc -O1 -o clrun clrun.c -lOpenCL
 *   clrun module.spv KERNEL DIMENSIONS ROUNDS ARGUMENT...
 *   clrun --build module.spv...
 *
 * An ARGUMENT is buffer:ELEMENT, value:ELEMENT:BYTES, image:2, image:3, local or sampler, and an ELEMENT is
 * i8, i16, i32, i64, f32 or f64. Each round fills the arguments anew, runs two workgroups along each
 * dimension, and prints a line with a word for each argument: the hash of its memory, or "-" if that is unchanged.
 * --build only fills PoCL's cache: a process spends over a second on its first build, and little on the rest.
 * The first CPU device of the first platform is used; OCL_ICD_VENDORS selects the platform.
 * Exit status: 0 success, 1 any failure, with the reason on stderr. A stray access ends in a signal.
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_ARGUMENTS = 128, BYTES = 1 << 18, GUARD_BYTES = 1 << 28, LOCAL_BYTES = 1 << 14, SIDE = 16 };

#define DIE(...) (fprintf(stderr, "clrun: " __VA_ARGS__), fputc('\n', stderr), _Exit(1))
#define CL(call) do { cl_int r_ = (call); if (r_) DIE("%.*s: error %d", \
    (int)strcspn(#call, "("), #call, r_); } while (0)
/* For the calls that return an object, and their status through a last parameter. */
#define CREATE(object, function, ...) do { cl_int r_; object = function(__VA_ARGS__, &r_); \
    if (r_) DIE(#function ": error %d", r_); } while (0)

struct argument {
    enum { MEMORY, VALUE, FIXED } kind;
    char letter; /* i or f */
    unsigned bits, bytes;
    unsigned char *data;
    uint64_t hash_before;
};

static cl_device_id device;
static cl_context context;

static void open_device(void)
{
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    CREATE(context, clCreateContext, NULL, 1, &device, NULL, NULL);
}

/* A program that does not build is returned too, and has no kernels. */
static cl_program build(const char *path, cl_int *status)
{
    FILE *f = fopen(path, "rb");
    if (!f || fseek(f, 0, SEEK_END)) DIE("cannot read %s", path);
    long size = ftell(f);
    rewind(f);
    void *code = size > 0 ? malloc(size) : NULL;
    if (!code || fread(code, size, 1, f) != 1) DIE("cannot read %s", path);
    fclose(f);

    cl_program program;
    CREATE(program, clCreateProgramWithIL, context, code, size);
    *status = clBuildProgram(program, 1, &device, "", NULL, NULL);
    return program;
}

/* Memory between unmapped ranges, so that a kernel that strays crashes and does not read the heap. */
static unsigned char *guarded(void)
{
    unsigned char *all = mmap(NULL, BYTES + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED || mprotect(all + GUARD_BYTES, BYTES, PROT_READ | PROT_WRITE)) DIE("out of memory");
    return all + GUARD_BYTES;
}

/* A CPU device works in the host's memory, so buffers and images need no copying in or out. */
static struct argument bind_argument(cl_kernel kernel, cl_uint index, const char *text)
{
    struct argument a = { .kind = MEMORY, .letter = 'f', .bits = 32, .bytes = BYTES, .data = guarded() };
    unsigned dimensions;
    cl_mem memory;
    if (sscanf(text, "buffer:%c%u", &a.letter, &a.bits) == 2) {
        CREATE(memory, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, BYTES, a.data);
        CL(clSetKernelArg(kernel, index, sizeof memory, &memory));
    } else if (sscanf(text, "image:%u", &dimensions) == 1) {
        cl_image_format format = { CL_RGBA, CL_FLOAT };
        cl_image_desc shape = { .image_type = dimensions == 3 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
            .image_width = 2 * SIDE, .image_height = 2 * SIDE, .image_depth = dimensions == 3 ? SIDE : 1 };
        a.bytes = shape.image_width * shape.image_height * shape.image_depth * 4 * sizeof(float);
        CREATE(memory, clCreateImage, context, CL_MEM_USE_HOST_PTR, &format, &shape, a.data);
        CL(clSetKernelArg(kernel, index, sizeof memory, &memory));
    } else if (sscanf(text, "value:%c%u:%u", &a.letter, &a.bits, &a.bytes) == 3) {
        a.kind = VALUE;
    } else if (!strcmp(text, "local")) {
        a.kind = FIXED;
        CL(clSetKernelArg(kernel, index, LOCAL_BYTES, NULL));
    } else if (!strcmp(text, "sampler")) {
        cl_sampler sampler;
        a.kind = FIXED;
        CREATE(sampler, clCreateSamplerWithProperties, context, NULL);
        CL(clSetKernelArg(kernel, index, sizeof sampler, &sampler));
    } else {
        DIE("not an argument: %s", text);
    }
    int is_wide = a.bits == 32 || a.bits == 64, is_narrow = a.bits == 8 || a.bits == 16;
    if (!(a.letter == 'f' ? is_wide : a.letter == 'i' && (is_wide || is_narrow)) || a.bytes > BYTES)
        DIE("not an argument: %s", text);
    return a;
}

/* Integers are small, since most are sizes or indices. In round 0 every integer value is the side of the range,
 * which suits widths and heights; later rounds vary them, which reaches more of a kernel's modes. */
static void fill(struct argument *a, uint64_t round, uint64_t index)
{
    uint64_t state = round * MAX_ARGUMENTS + index;
    for (unsigned at = 0; at < a->bytes; at += a->bits / 8) {
        state = (state ^ state >> 29) * 6364136223846793005u + 1442695040888963407u;
        uint64_t random = state >> 40;
        uint64_t integer = a->kind == MEMORY ? random % 256 : round ? 1 + random % SIDE : SIDE;
        double wide = (1 + random % 1024) / 1024.0;
        float narrow = wide;
        const void *source = a->letter == 'i' ? (void *)&integer : a->bits == 32 ? (void *)&narrow : (void *)&wide;
        memcpy(a->data + at, source, a->bits / 8); /* Little-endian. */
    }
}

/* Every NaN hashes alike: OpenCL leaves their sign and payload open. */
static uint64_t hash(const struct argument *a)
{
    uint64_t sum = 0;
    unsigned step = a->bits == 64 ? 8 : 4;
    for (unsigned at = 0; at < a->bytes; at += step) {
        union { uint64_t bits; float narrow; double wide; } element = { 0 };
        memcpy(&element, a->data + at, step);
        if (a->letter == 'f' && (step == 4 ? isnan(element.narrow) : isnan(element.wide))) element.bits = UINT64_MAX;
        sum = (sum ^ sum >> 29 ^ element.bits) * 6364136223846793005u + 1;
    }
    return sum;
}

int main(int argc, char **argv)
{
    cl_int status;
    open_device();
    if (argc > 1 && !strcmp(argv[1], "--build")) {
        for (int i = 2; i < argc; i++) build(argv[i], &status);
        _Exit(0);
    }
    if (argc < 5 || argc - 5 > MAX_ARGUMENTS) DIE("usage: clrun module.spv KERNEL DIMENSIONS ROUNDS ARGUMENT...");
    int dimensions = atoi(argv[3]), rounds = atoi(argv[4]), count = argc - 5;
    if (dimensions < 1 || dimensions > 3 || rounds < 1) DIE("give 1 to 3 dimensions and at least one round");

    cl_program program = build(argv[1], &status);
    if (status) DIE("clBuildProgram: error %d", status);
    cl_kernel kernel;
    cl_command_queue queue;
    CREATE(kernel, clCreateKernel, program, argv[2]);
    CREATE(queue, clCreateCommandQueueWithProperties, context, device, NULL);

    static struct argument arguments[MAX_ARGUMENTS];
    for (int i = 0; i < count; i++) arguments[i] = bind_argument(kernel, i, argv[5 + i]);

    size_t local[3], global[3];
    CL(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof local, local, NULL));
    for (int d = 0; d < 3; d++) {
        if (local[d] > 1 && d >= dimensions) dimensions = d + 1;
        if (!local[d]) local[d] = d < 2 ? SIDE / 2 : 2;
        global[d] = 2 * local[d];
    }

    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < count; i++) {
            struct argument *a = &arguments[i];
            if (a->kind != FIXED) fill(a, round, i);
            if (a->kind == VALUE) CL(clSetKernelArg(kernel, i, a->bytes, a->data));
            if (a->kind == MEMORY) a->hash_before = hash(a);
        }
        CL(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, NULL));
        CL(clFinish(queue));
        for (int i = 0; i < count; i++) {
            const struct argument *a = &arguments[i];
            uint64_t after = a->kind == MEMORY ? hash(a) : a->hash_before;
            if (after == a->hash_before) printf("- ");
            else printf("%016" PRIx64 " ", after);
        }
        printf("\n");
    }
    if (fflush(stdout)) DIE("cannot write the output");
    _Exit(0); /* Process exit frees everything; skip the runtime's exit handlers. */
}
