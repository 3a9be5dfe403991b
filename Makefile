# Every target installs what it needs. BUILD names the build folder.
BUILD ?= build
JOBS ?= $(shell nproc)
LLVM_VERSION ?= 22
FUZZ_SECONDS ?= 10
export FERRULE_BUILD = $(BUILD)

BUILD_PACKAGES = g++ cmake ninja-build pkg-config libdlpack-dev libdmlc-dev libsimdjson-dev libzip-dev \
	libflatbuffers-dev libhwy-dev libxxhash-dev libcli11-dev nlohmann-json3-dev libgtest-dev \
	libgmock-dev libbenchmark-dev
ARM64_PACKAGES = libdlpack-dev libgtest-dev libgmock-dev libsimdjson-dev '^libsimdjson[0-9]+$$' \
	libzip-dev '^libzip[0-9]+$$' '^libssl3(t64)?$$' libbz2-1.0 zlib1g
SOURCES = $(shell find apps include python src tests -name generated -prune -o \
	\( -name '*.h' -o -name '*.cc' -o -name '*.c' \) -print)
PIP = .venv/bin/python -m pip --quiet --disable-pip-version-check

.PHONY: all configure demo wheel test test-build test-full test-sanitizers test-aarch64 fuzz lint \
	format bench clean

all: configure
	cmake --build $(BUILD) -j $(JOBS) --target ferrule_cli ferrule_core ferrule_core_shared \
		ferrule_ferrule ferrule_ferrule_shared

configure:
	@scripts/install-packages $(BUILD_PACKAGES)
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DFERRULE_BUILD_TESTS=ON \
		-DFERRULE_BUILD_BENCHMARKS=ON -DFERRULE_CORPUS="$(FERRULE_CORPUS)" $(CMAKE_FLAGS)

demo: configure
	cmake --build $(BUILD) -j $(JOBS) --target ferrule_cli classify_digit
	$(BUILD)/bin/classify_digit $(BUILD)/lib/digits.so
	$(BUILD)/bin/ferrule run $(BUILD)/lib/digits.so --flagfile=apps/examples/digits/seven.flags

# Builds the Python package, and installs it in .venv.
wheel: configure .venv/dev
	rm -rf $(BUILD)/dist
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(PIP) wheel --no-deps --no-build-isolation \
		-Cbuild-dir=$(BUILD)/wheel -w $(BUILD)/dist .
	$(PIP) install --no-deps --force-reinstall $(BUILD)/dist/*.whl

test: wheel
	$(MAKE) test-build MARKS='not peer'

# Builds, and runs the C++ tests and the Python ones that MARKS selects.
test-build: configure .venv/dev
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) --output-on-failure
	.venv/bin/pytest -m '$(MARKS)'

test-full: wheel .venv/peers .venv/oldest-tvm
	@scripts/install-packages git iproute2
	$(MAKE) test-build MARKS=
	$(MAKE) test-sanitizers test-aarch64 fuzz

test-sanitizers: wheel
	$(MAKE) test-build BUILD=$(BUILD)/asan CMAKE_FLAGS=-DFERRULE_SANITIZE=address,undefined \
		MARKS='not peer and not release_build'
	$(MAKE) test-build BUILD=$(BUILD)/tsan CMAKE_FLAGS=-DFERRULE_SANITIZE=thread \
		MARKS='not peer and not release_build'

# qemu-user itself aborts when the child of a process with threads starts one, so forks are left out.
test-aarch64: export FERRULE_ARM64_ROOT = $(abspath $(BUILD))/arm64-root
test-aarch64:
	@scripts/install-packages $(BUILD_PACKAGES) g++-aarch64-linux-gnu qemu-user
	@scripts/unpack-arm64-packages $(FERRULE_ARM64_ROOT) $(ARM64_PACKAGES)
	@cmake -S . -B $(BUILD)/aarch64 -G Ninja --log-level=WARNING --toolchain cmake/aarch64.cmake \
		-DFERRULE_BUILD_TESTS=ON
	cmake --build $(BUILD)/aarch64 -j $(JOBS) --target ferrule_tests
	GTEST_FILTER='-*Fork*' ctest --test-dir $(BUILD)/aarch64 --output-on-failure -R '^unit$$'

fuzz: configure .venv/dev
	@scripts/install-packages clang-$(LLVM_VERSION) libclang-rt-$(LLVM_VERSION)-dev
	cmake --build $(BUILD) -j $(JOBS) --target ferrule_cli digits
	@CC=clang-$(LLVM_VERSION) CXX=clang++-$(LLVM_VERSION) $(MAKE) configure BUILD=$(BUILD)/fuzz \
		CMAKE_FLAGS=-DFERRULE_SANITIZE=fuzzer-no-link,address,undefined
	cmake --build $(BUILD)/fuzz -j $(JOBS) --target ferrule_fuzz
	JOBS=$(JOBS) PYTHONPATH=tests:tests/cli:tests/relax .venv/bin/python tests/fuzz/run.py \
		$(BUILD)/fuzz/bin/ferrule_fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

lint: .venv/dev
	@scripts/install-packages clang-format-$(LLVM_VERSION) clang-tidy-$(LLVM_VERSION)
	@$(MAKE) configure BUILD=$(BUILD)/lint \
		CMAKE_FLAGS="-DFERRULE_BUILD_PYTHON=ON -DPython_EXECUTABLE=$(CURDIR)/.venv/bin/python"
	@clang-format-$(LLVM_VERSION) --dry-run --Werror $(SOURCES)
	.venv/bin/ruff format --check .
	.venv/bin/ruff check .
	.venv/bin/mypy apps python/ferrule
	@printf '%s\n' $(filter-out %.h %_tvm_ffi.cc,$(SOURCES)) | \
		xargs -P $(JOBS) -n 1 clang-tidy-$(LLVM_VERSION) -p $(BUILD)/lint --quiet

format: .venv/dev
	@scripts/install-packages clang-format-$(LLVM_VERSION)
	@clang-format-$(LLVM_VERSION) -i $(SOURCES)
	.venv/bin/ruff format .

bench: wheel .venv/peers
	$(MAKE) all CMAKE_FLAGS=-DFERRULE_TVM_FFI_DIR=$$(.venv/bin/tvm-ffi-config --libdir)/..
	cmake --build $(BUILD) -j $(JOBS) --target benchmarks
	.venv/bin/python apps/bench/report.py $(BUILD) $(BENCH)

.venv/bin/python:
	@python3 -c 'import ensurepip, os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' \
		2>/dev/null || scripts/install-packages python3 python3-dev python3-venv
	python3 -m venv .venv

.venv/oldest-tvm: requirements/oldest-tvm.txt | .venv/bin/python
	python3 -m venv $@
	$@/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

.venv/%: requirements/%.txt | .venv/bin/python
	$(PIP) install -r $<
	@touch $@

clean:
	rm -rf $(BUILD)
