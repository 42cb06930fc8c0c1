// Times Tepui's C library beside its peers, on one thread. `make bench` runs it.
//
//   bench ROUNDS CAP FOLDER GRAPH... <NAMES
//
// Standard input names the shaders in FOLDER, one a line.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "bench.h"

void fail(const std::string &message)
{
    fprintf(stderr, "bench: %s\n", message.c_str());
    exit(1);
}

Words read_words(const std::string &path)
{
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    Words words(file ? file.tellg() / 4 : 0);
    if (!file.seekg(0).read(reinterpret_cast<char *>(words.data()), words.size() * 4))
        fail("cannot read " + path);
    return words;
}

Context::Context()
{
    if (tepui_context_create(nullptr, &context) != TEPUI_OK)
        fail("cannot make a context");
}

tepui_module Context::read(const Words &words) const
{
    tepui_module_options options = {};
    tepui_module module;
    options.size = sizeof options, options.flags = TEPUI_MODULE_FIRST_ENTRY;
    check(tepui_module_read(context, words.data(), words.size(), &options, &module));
    return module;
}

void Context::stop() const
{
    fail(tepui_context_message(context));
}

int main(int argc, char **argv)
{
    if (argc < 4 || atoi(argv[1]) < 1 || atoi(argv[2]) < 1)
        fail("usage: bench ROUNDS CAP FOLDER GRAPH... <NAMES");
    int rounds = atoi(argv[1]), cap = atoi(argv[2]);
    std::vector<std::string> shaders;
    for (std::string name; std::getline(std::cin, name);)
        shaders.push_back(argv[3] + ("/" + name));
    printf("CPU time, the best of %d for each input, with the programs taking turns.\n", rounds);
    compare_main_job(shaders, rounds);
    compare_structurizers({argv + 4, argv + argc}, rounds, cap);
}
