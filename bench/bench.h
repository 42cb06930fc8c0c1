// What the parts of the benchmark share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <tepui.h>

using Words = std::vector<uint32_t>;

// The least of several times, in seconds. Load only ever adds to a time.
struct Best {
    double seconds = INFINITY;
    void offer(double time) { seconds = std::min(seconds, time); }
};

// Counts the thread's CPU time, less what reading the clock costs.
class Stopwatch {
public:
    Stopwatch();
    // The seconds since the start or the last lap.
    double lap();

private:
    double start;
};

// A fresh context on the heap. Any failure in it ends the program.
class Context {
public:
    Context();
    Context(const Context &) = delete;
    ~Context() { tepui_context_destroy(context); }
    operator tepui_context *() const { return context; }
    tepui_module read(const Words &words) const;

    void check(tepui_status status) const
    {
        if (status != TEPUI_OK)
            stop();
    }

private:
    [[noreturn]] void stop() const;
    tepui_context *context;
};

[[noreturn]] void fail(const std::string &message);
Words read_words(const std::string &path);

// The most bytes that `work` holds at once from `operator new`.
size_t peak_of(const std::function<void()> &work);

void compare_main_job(const std::vector<std::string> &paths, int rounds);
// Each path names a `.spv` and a `.ll` file of one graph. A run of LLVM's is stopped after `cap` seconds.
void compare_structurizers(const std::vector<std::string> &paths, int rounds, int cap);
