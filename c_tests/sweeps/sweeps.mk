# make c-sweeps   every C call that takes a context or a builder, and every pass, in every size of buffer

PASSES = $(shell sed -n 's/^    [A-Za-z]* "\([a-z-]*\)" ".*";$$/\1/p' src/pass/mod.rs)

.PHONY: c-sweeps
test: c-sweeps

c-sweeps: tools lib
	$(CC) $(C_FLAGS) c_tests/sweeps/*.c -Lbuild -ltepui -Wl,-rpath,'$$ORIGIN' -o build/c-sweeps
	$(CC) -E -P include/tepui.h | tr -d '\n' | tr ';' '\n' | grep -E '\(.*tepui_(context|builder) ' | \
		grep -o 'tepui_[a-z0-9_]*(' | tr -d '(' | sort >build/to-sweep
	$(NM) -u build/c-sweeps | grep -o 'tepui_[a-z0-9_]*' | sort | comm -13 - build/to-sweep | \
		{ ! sed 's/$$/ is in no sweep/' | grep .; }
	build/c-sweeps 1 $(PASSES)
	valgrind -q --error-exitcode=1 --leak-check=full build/c-sweeps 8000 prepare optimize
