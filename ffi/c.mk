# The C targets. The Makefile includes this file.
#
# make lib       build/libtepui.a and build/libtepui.so
# make demo      run examples/analyze.c on the bundled shader; needs only Rust and a C compiler
# make c-tests   the C tests, against both libraries and under valgrind

CARGO_OUT = $(or $(CARGO_TARGET_DIR),target)/release
C_WARNINGS = -Wall -Wextra -Werror -pedantic
C_FLAGS = -std=c99 -O1 -g $(C_WARNINGS) -Iinclude
OBJCOPY ?= objcopy
NM ?= nm
TEST_PACKAGES += g++ binutils valgrind

# The functions that the header declares, but for the one that the host may define.
EXPORTS = $(filter-out tepui_fault_report,$(shell sed -n 's/^[a-z].*[ *]\(tepui_[a-z_]*\)$(OPEN).*/\1/p' include/tepui.h))
OPEN := (

.PHONY: lib demo c-tests
test: c-tests

# Cargo's archive has hundreds of global symbols, which would take over a C program's fmod and collide with
# other Rust libraries. So it is linked into one object in which only the ABI stays global.
lib:
	cargo build --release --manifest-path ffi/Cargo.toml
	@mkdir -p build
	@$(LD) -r --gc-sections --force-group-allocation $(EXPORTS:%=-u %) $(CARGO_OUT)/libtepui_ffi.a -o build/tepui.o
	$(OBJCOPY) --wildcard --keep-global-symbol='tepui_*' --redefine-sym bcmp=memcmp \
		-R .llvmbc -R .llvmcmd --strip-debug build/tepui.o
	rm -f build/libtepui.a && $(AR) rcsD build/libtepui.a build/tepui.o
	cp $(CARGO_OUT)/libtepui_ffi.so build/libtepui.so.0 && ln -sf libtepui.so.0 build/libtepui.so

build/analyze: examples/analyze.c lib
	$(CC) $(C_FLAGS) $< build/libtepui.a -o $@

demo: build/analyze
	build/analyze examples/blur.spv

c-tests: tools build/analyze
	$(CXX) -std=c++17 $(C_WARNINGS) -fsyntax-only -x c++ include/tepui.h
	printf '%s\n' $(EXPORTS) | sort >build/exports
	$(NM) -g --defined-only build/libtepui.a | awk 'NF == 3 { print $$3 }' | sort | diff build/exports -
	$(NM) -D --defined-only build/libtepui.so | awk 'NF == 3 { print $$3 }' | sort | diff build/exports -
	$(CC) $(C_FLAGS) -pthread c_tests/*.c build/libtepui.a -o build/c-tests-static
	$(CC) $(C_FLAGS) -pthread c_tests/*.c -Lbuild -ltepui -Wl,-rpath,'$$ORIGIN' -o build/c-tests-shared
	$(NM) -u build/c-tests-shared | grep -o 'tepui_[a-z_]*' | sort | diff build/exports -
	valgrind -q --error-exitcode=1 --leak-check=full build/c-tests-static
	build/c-tests-shared
	build/analyze examples/blur.spv | diff examples/blur.txt -
