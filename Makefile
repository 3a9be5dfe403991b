# Every target installs what it needs. BUILD names the build folder.
BUILD ?= build
JOBS ?= $(shell nproc)
LLVM_VERSION ?= 22
PYTEST_FLAGS ?= -m "not peer"
export FERRULE_BUILD = $(BUILD)

BUILD_PACKAGES = g++ cmake ninja-build libdlpack-dev libdmlc-dev libsimdjson-dev libzip-dev \
	libflatbuffers-dev libhwy-dev libcli11-dev nlohmann-json3-dev libgtest-dev libgmock-dev libbenchmark-dev
SOURCES = $(shell find apps include src tests -name generated -prune -o \
	\( -name '*.h' -o -name '*.cc' -o -name '*.c' \) -print)

.PHONY: all configure demo test test-full test-sanitizers lint format bench clean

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
	$(MAKE) test-sanitizers

test-sanitizers:
	$(MAKE) test BUILD=$(BUILD)/asan CMAKE_FLAGS=-DFERRULE_SANITIZE=address,undefined
	$(MAKE) test BUILD=$(BUILD)/tsan CMAKE_FLAGS=-DFERRULE_SANITIZE=thread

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
