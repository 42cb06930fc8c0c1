# LLVM IR as a host. The Makefile includes this file.
#
# make llvm-tests   compare the trip counts of examples/llvm with ScalarEvolution's, and with real runs

LLVM_FLAGS = $(C_WARNINGS) -Iinclude -isystem $(shell llvm-config-15 --includedir)
LLVM_LIBRARIES = $(shell llvm-config-15 --ldflags --libs)

.PHONY: llvm llvm-programs llvm-tests llvm-corpus-tests
test: llvm-tests
corpus-tests: llvm-corpus-tests

llvm:
	@tools/install apt clang-15 g++ llvm-15-dev python3

build/wrap_flags.o: examples/llvm/wrap_flags.cpp examples/llvm/adapter.h include/tepui.h | llvm
	@mkdir -p build
	$(CXX) -std=c++17 $(LLVM_FLAGS) -O1 -c $< -o $@

build/llvm-trips: $(wildcard examples/llvm/*.c) build/wrap_flags.o build/libtepui.a
	$(CC) -std=c99 $(LLVM_FLAGS) -O1 -g $^ $(LLVM_LIBRARIES) -lstdc++ -o $@

build/scev-trips: tools/scev-trips.cpp | llvm
	@mkdir -p build
	$(CXX) -std=c++17 $(LLVM_FLAGS) $< $(LLVM_LIBRARIES) -o $@

llvm-programs: build/llvm-trips build/scev-trips

llvm-tests: llvm-programs
	build/llvm-trips examples/llvm/forms.ll | diff examples/llvm/forms.txt -
	tools/check scev tests/loops
	tools/check scev-random

llvm-corpus-tests: llvm-programs corpus
	tools/check scev-corpus "$(CORPUS)"
