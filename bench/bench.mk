# The benchmark. The Makefile includes this file.
#
# make bench         time the main job beside SPIRV-Tools, and the structurizer beside LLVM's
# make bench-sample  the same on a few small inputs, to see that it runs

BENCH_ROUNDS = 3
BENCH_BLOCKS = 1000 10000
# The most seconds that LLVM gets for one run.
BENCH_CAP = 10
# Takes every nth shader.
BENCH_EVERY = 1

BENCH_OBJECTS = $(patsubst bench/%.cpp,build/bench-%.o,$(wildcard bench/*.cpp))
GRAPHS = $(foreach shape,diamonds ladder nest local tangle,$(BENCH_BLOCKS:%=build/graphs/$(shape)-%))
APPLICATIONS = awk 'NR > 1 && !/^(cl-|piglit)/ && n++ % $(BENCH_EVERY) == 0 { print $$1 }' tools/peers/nir.tsv

.PHONY: bench bench-sample bench-packages
corpus-tests: bench-sample

bench-packages: llvm
	@tools/install apt spirv-tools

build/bench-%.o: bench/%.cpp bench/bench.h include/tepui.h | bench-packages
	@mkdir -p build
	$(CXX) -std=c++17 $(LLVM_FLAGS) -O2 -c $< -o $@

build/bench: $(BENCH_OBJECTS) build/libtepui.a
	$(CXX) $^ -lSPIRV-Tools-opt -lSPIRV-Tools $(LLVM_LIBRARIES) -o $@

build/graphs/%.spv build/graphs/%.ll: tools/gen-cfg
	@mkdir -p build/graphs
	tools/gen-cfg $(subst -, ,$*) -o build/graphs/$*.spv
	tools/gen-cfg $(subst -, ,$*) -o build/graphs/$*.ll --llvm

bench-sample: BENCH_ROUNDS = 1
bench-sample: BENCH_EVERY = 20
bench-sample: BENCH_CAP = 1
bench-sample: GRAPHS = $(SAMPLE_GRAPHS)
SAMPLE_GRAPHS = build/graphs/ladder-100 build/graphs/tangle-1000

bench: $(GRAPHS:=.spv)
bench-sample: $(SAMPLE_GRAPHS:=.spv)
bench bench-sample: corpus build/bench
	@$(APPLICATIONS) | build/bench $(BENCH_ROUNDS) $(BENCH_CAP) "$(CORPUS)" $(GRAPHS)
