# Every target installs what it needs. BUILD names the build folder.
BUILD ?= build
JOBS ?= $(shell nproc)
LLVM_VERSION ?= 22
PYTEST_FLAGS ?= -m "not peer"
export FERRULE_BUILD = $(BUILD)

BUILD_PACKAGES = g++ cmake ninja-build pkg-config libdlpack-dev libdmlc-dev libsimdjson-dev libzip-dev \
	libflatbuffers-dev libhwy-dev libxxhash-dev libcli11-dev nlohmann-json3-dev libgtest-dev libgmock-dev libbenchmark-dev
ARM64_PACKAGES = libdlpack-dev libgtest-dev libgmock-dev libsimdjson-dev '^libsimdjson[0-9]+$$' \
	libzip-dev '^libzip[0-9]+$$' '^libssl3(t64)?$$' libbz2-1.0 zlib1g
SANITIZED = PYTEST_FLAGS='-m "not peer and not release_build"'
SOURCES = $(shell find apps include src tests -name generated -prune -o \
	\( -name '*.h' -o -name '*.cc' -o -name '*.c' \) -print)

.PHONY: all configure demo test test-full test-sanitizers test-aarch64 lint format bench clean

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

test: configure .venv/dev
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) --output-on-failure
	.venv/bin/pytest $(PYTEST_FLAGS)

test-full: .venv/peers
	$(MAKE) test PYTEST_FLAGS=
	$(MAKE) test-sanitizers test-aarch64

test-sanitizers:
	$(MAKE) test BUILD=$(BUILD)/asan CMAKE_FLAGS=-DFERRULE_SANITIZE=address,undefined $(SANITIZED)
	$(MAKE) test BUILD=$(BUILD)/tsan CMAKE_FLAGS=-DFERRULE_SANITIZE=thread $(SANITIZED)

test-aarch64: export FERRULE_ARM64_ROOT = $(abspath $(BUILD))/arm64-root
test-aarch64:
	@scripts/install-packages $(BUILD_PACKAGES) g++-aarch64-linux-gnu qemu-user
	@scripts/unpack-arm64-packages $(FERRULE_ARM64_ROOT) $(ARM64_PACKAGES)
	@cmake -S . -B $(BUILD)/aarch64 -G Ninja --log-level=WARNING --toolchain cmake/aarch64.cmake \
		-DFERRULE_BUILD_TESTS=ON
	cmake --build $(BUILD)/aarch64 -j $(JOBS) --target ferrule_tests
	ctest --test-dir $(BUILD)/aarch64 --output-on-failure -R '^unit$$'

lint: configure .venv/dev
	@scripts/install-packages clang-format-$(LLVM_VERSION) clang-tidy-$(LLVM_VERSION)
	@clang-format-$(LLVM_VERSION) --dry-run --Werror $(SOURCES)
	.venv/bin/ruff format --check .
	.venv/bin/ruff check .
	.venv/bin/mypy apps
	@printf '%s\n' $(filter-out %.h %_tvm_ffi.cc,$(SOURCES)) | \
		xargs -P $(JOBS) -n 1 clang-tidy-$(LLVM_VERSION) -p $(BUILD) --quiet

format: .venv/dev
	@scripts/install-packages clang-format-$(LLVM_VERSION)
	@clang-format-$(LLVM_VERSION) -i $(SOURCES)
	.venv/bin/ruff format .

bench: .venv/dev .venv/peers
	$(MAKE) all CMAKE_FLAGS=-DFERRULE_TVM_FFI_DIR=$$(.venv/bin/tvm-ffi-config --libdir)/..
	cmake --build $(BUILD) -j $(JOBS) --target benchmarks
	.venv/bin/python apps/bench/report.py $(BUILD) $(BENCH)

.venv/bin/python:
	@python3 -c 'import ensurepip' 2>/dev/null || scripts/install-packages python3 python3-venv
	python3 -m venv .venv

.venv/%: requirements/%.txt | .venv/bin/python
	.venv/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

clean:
	rm -rf $(BUILD)
