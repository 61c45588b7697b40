BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# Tests spend much of their time waiting.
TEST_JOBS ?= $(shell echo $$(($(JOBS) * 3 / 2)))
CMAKE_FLAGS ?=
PYTHON ?= /usr/bin/python3

.PHONY: all setup demo test test-all durations lint fuzz bench figures install clean
.PHONY: test-cross package languages

all:
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build $(BUILD) -j $(JOBS) -- --no-print-directory

setup:
	@scripts/install-packages build test
	@scripts/install-jdks
	@scripts/install-node-modules >/dev/null

demo:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory all
	@demo/run $(BUILD)/jloupe

# TESTS=REGEX picks some.
test: setup
	@$(MAKE) --no-print-directory all CMAKE_FLAGS="-DJLOUPE_TESTS=ON $(CMAKE_FLAGS)"
	@scripts/run-tests $(BUILD) -j $(TEST_JOBS) $(if $(TESTS),-R '$(TESTS)')

# The files and tests that cost most in the last `make test`.
durations:
	@PYTHONPATH=tests $(PYTHON) -m support.results durations $(BUILD)

# Also the further rows of each matrix of JDKs and collectors.
test-all: export JLOUPE_MATRIX = thorough
test-all: languages test

languages:
	@scripts/install-languages

lint:
	@scripts/install-packages build test lint
	@cmake -S . -B $(BUILD) --log-level=WARNING -DJLOUPE_TESTS=ON $(CMAKE_FLAGS)
	@scripts/lint $(BUILD)

# FUZZ=NAME picks tests/fuzz/NAME_fuzzer.c. Each target runs for FUZZ_SECONDS.
FUZZ_SECONDS ?= 600
fuzz:
	@scripts/install-packages build test
	@cmake -S . -B build-fuzz --log-level=WARNING -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link \
		-DJLOUPE_SANITIZE=ON -DJLOUPE_TESTS=ON -DJLOUPE_LIBFUZZER=ON $(CMAKE_FLAGS)
	@JLOUPE_BUILD=$(abspath build-fuzz) PYTHONPATH=tests $(PYTHON) -m fuzz.run build-fuzz $(FUZZ_SECONDS) $(FUZZ)

# BENCH='NAME...' picks bench/NAME.py. QUICK=1 only tries them, on little work.
bench: setup
	@scripts/install-packages bench
	@$(MAKE) --no-print-directory all CMAKE_FLAGS="-DJLOUPE_TESTS=ON $(CMAKE_FLAGS)"
	@JLOUPE_BUILD=$(abspath $(BUILD)) JLOUPE_BENCH_QUICK=$(QUICK) PYTHONPATH=tests $(PYTHON) bench/run.py $(BENCH)

# Puts the tables of the last `make bench` into the manual.
figures:
	@$(PYTHON) bench/publish.py $(BUILD)/bench.md docs/reference/performance.md

# Real JVMs on the other CPUs, under qemu. TESTS=EXPRESSION picks some, as pytest's -k does.
test-cross: setup
	@scripts/install-packages cross
	@scripts/install-guests arm64 ppc64el riscv64
	@$(MAKE) --no-print-directory all
	JLOUPE_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -v tests/cross/check_guests.py $(if $(TESTS),-k '$(TESTS)')

package:
	@scripts/install-packages build package
	@$(MAKE) --no-print-directory all
	@cmake --build $(BUILD) --target jloupe-static
	@scripts/build-agents $(BUILD)/agents $(CMAKE_FLAGS)
	@scripts/package $(BUILD) $(BUILD)/packages $(foreach libc,glibc musl,$(BUILD)/agents/$(libc)/libjloupe-agent.so)
	@scripts/package-extension $(BUILD)/packages

install: all
	DESTDIR="$(DESTDIR)" cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD)
