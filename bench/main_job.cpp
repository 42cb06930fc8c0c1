// The main job, beside the passes of SPIRV-Tools that come nearest to it, and a bare walk over the words.
#include <cstdio>

#include <spirv-tools/optimizer.hpp>

#include "bench.h"

namespace {

// It has no analyses to ask, so they only do what `prepare` does.
const std::vector<std::string> PEER_PASSES = {
    "--freeze-spec-const",        "--fold-spec-const-op-composite",
    "--wrap-opkill",              "--eliminate-dead-branches",
    "--merge-return",             "--inline-entry-points-exhaustive",
    "--eliminate-dead-functions", "--private-to-local",
    "--scalar-replacement=0",     "--ssa-rewrite",
    "--ccp",                      "--eliminate-dead-code-aggressive",
};

enum Row { WALK, READ, SPECIALIZE, PREPARE, ANALYSES, TEPUI, PEER, ROWS };

struct Shader {
    Words words;
    Best times[ROWS];
};

double walk(const Words &words)
{
    Stopwatch watch;
    uint32_t opcodes = 0;
    for (size_t at = 5; at < words.size(); at += words[at] >> 16)
        opcodes += words[at] & 0xFFFF;
    [[maybe_unused]] volatile uint32_t kept = opcodes;
    return watch.lap();
}

// Every trip count, and the range of every operand of arithmetic.
void ask(const Context &context, tepui_module module, uint32_t function)
{
    tepui_analysis analysis;
    tepui_loop loop = {};
    tepui_operand operand = {};
    tepui_range range = {};
    uint32_t count;
    loop.size = sizeof loop, operand.size = sizeof operand, range.size = sizeof range;
    context.check(tepui_analysis_create(context, module, function, nullptr, &analysis));
    context.check(tepui_analysis_count_loops(context, analysis, &count));
    for (uint32_t number = 0; number < count; number++)
        context.check(tepui_analysis_get_loop(context, analysis, number, &loop));
    context.check(tepui_analysis_count_operands(context, analysis, &count));
    for (uint32_t number = 0; number < count; number++) {
        context.check(tepui_analysis_get_operand(context, analysis, number, &operand));
        context.check(tepui_analysis_get_range(context, analysis, operand.value, 0, operand.block, 0, &range));
    }
    context.check(tepui_analysis_destroy(context, analysis));
}

// From a fresh context to its end. It gives the peak of memory.
size_t run_tepui(Shader &shader)
{
    Stopwatch watch;
    size_t peak;
    {
        Context context;
        tepui_module module = context.read(shader.words);
        shader.times[READ].offer(watch.lap());
        context.check(tepui_module_freeze_specializations(context, module));
        shader.times[SPECIALIZE].offer(watch.lap());
        context.check(tepui_module_run_pass(context, module, "prepare", nullptr));
        shader.times[PREPARE].offer(watch.lap());
        uint32_t functions;
        context.check(tepui_module_count_functions(context, module, &functions));
        for (uint32_t function = 0; function < functions; function++)
            ask(context, module, function);
        peak = tepui_context_peak_memory(context);
    }
    shader.times[ANALYSES].offer(watch.lap());
    return peak;
}

// Setting up the passes is not timed. It gives whether they took the shader.
bool run_peer(Shader &shader)
{
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    spvtools::OptimizerOptions options;
    Words out;
    optimizer.SetMessageConsumer([](auto...) {});
    options.set_run_validator(false);
    if (!optimizer.RegisterPassesFromFlags(PEER_PASSES))
        fail("SPIRV-Tools lacks a pass");
    Stopwatch watch;
    bool is_done = optimizer.Run(shader.words.data(), shader.words.size(), &out, options);
    shader.times[PEER].offer(watch.lap());
    return is_done;
}

void print_times(const std::vector<Shader> &shaders, size_t words)
{
    static const char *const names[ROWS] = {
        "a bare walk", "  read", "  specialize", "  prepare", "  analyses", "Tepui", "SPIRV-Tools",
    };
    double sums[ROWS] = {};
    std::vector<double> ratios;
    for (const Shader &shader : shaders) {
        double own = 0;
        for (Row phase : {READ, SPECIALIZE, PREPARE, ANALYSES})
            own += shader.times[phase].seconds;
        for (int row = 0; row < ROWS; row++)
            sums[row] += row == TEPUI ? own : shader.times[row].seconds;
        ratios.push_back(shader.times[PEER].seconds / own);
    }
    printf("%-14s %10s %10s %10s\n", "", "ms", "ns a word", "to Tepui");
    for (Row row : {WALK, TEPUI, READ, SPECIALIZE, PREPARE, ANALYSES, PEER})
        printf("%-14s %10.1f %10.1f %10.3f\n", names[row], sums[row] * 1e3, sums[row] * 1e9 / words, sums[row] / sums[TEPUI]);
    std::sort(ratios.begin(), ratios.end());
    printf("SPIRV-Tools takes x%.1f the time in all, x%.1f on the median shader, and at least x%.1f\n",
           sums[PEER] / sums[TEPUI], ratios[ratios.size() / 2], ratios[0]);
}

} // namespace

void compare_main_job(const std::vector<std::string> &paths, int rounds)
{
    std::vector<Shader> shaders;
    size_t words = 0, own_peaks = 0, peer_peaks = 0;
    for (const std::string &path : paths) {
        Shader untimed = {read_words(path), {}};
        bool is_taken;
        size_t peer_peak = peak_of([&] { is_taken = run_peer(untimed); });
        if (!is_taken) {
            printf("Left out, since SPIRV-Tools refuses it: %s\n", path.c_str());
            continue;
        }
        words += untimed.words.size(), own_peaks += run_tepui(untimed), peer_peaks += peer_peak;
        shaders.push_back({std::move(untimed.words), {}});
    }
    if (shaders.empty())
        fail("there is no shader to time");
    for (int round = 0; round < rounds; round++) {
        // The next `malloc` tidies up all that SPIRV-Tools has freed, which no shader should be charged with.
        Context().read(shaders[0].words);
        for (Shader &shader : shaders)
            shader.times[WALK].offer(walk(shader.words));
        for (Shader &shader : shaders)
            run_tepui(shader);
        for (Shader &shader : shaders)
            run_peer(shader);
    }
    printf("\nThe main job on %zu shaders of %zu words, beside SPIRV-Tools %s\n", shaders.size(), words, spvSoftwareVersionString());
    print_times(shaders, words);
    printf("Peak memory, summed: Tepui x%.1f the input, SPIRV-Tools x%.1f, which is x%.1f as much\n",
           own_peaks / 4.0 / words, peer_peaks / 4.0 / words, double(peer_peaks) / own_peaks);
}
