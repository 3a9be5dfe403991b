#include "support/support.h"

#include <cstdlib>
#include <fstream>
#include <latch>
#include <thread>

#include "module/file.h"

namespace {
thread_local size_t allocations = 0;
thread_local size_t failing_allocation = SIZE_MAX;
}  // namespace

// Not inlined, or GCC warns that memory from new goes to free.
[[gnu::noinline]] void* operator new(size_t size) {
  if (allocations++ == failing_allocation) throw std::bad_alloc();
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { operator delete(memory); }

namespace ferrule::testing {

std::string Fixture(const std::string& name) { return FERRULE_FIXTURES "/" + name + ".so"; }

size_t CountAllocations(const std::function<void()>& work) {
  const size_t before = allocations;
  work();
  return allocations - before;
}

bool FailAllocation(size_t position, const std::function<void()>& work) {
  failing_allocation = allocations + position;
  work();
  return std::exchange(failing_allocation, SIZE_MAX) < allocations;
}

void RunOnThreads(int count, const std::function<void(int)>& work) {
  std::latch start(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      start.arrive_and_wait();
      work(i);
    });
  }
}

TempFolder::TempFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "ferrule-XXXXXX";
  path_ = mkdtemp(pattern.data());
}

std::string TempFolder::Write(const std::string& name, std::string_view content) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(Path(name), std::ios::binary) << content;
  return Path(name);
}

std::string ContentOf(const std::string& path) { return std::string(ReadFile(path).view()); }

NDArray Floats(const std::vector<float>& values) {
  NDArray array = NDArray::Empty({std::ssize(values)}, DataType::Float(32));
  array.CopyFromBytes(values.data(), values.size() * sizeof(float));
  return array;
}

NDArray MisalignedFloats(const std::vector<float>& values) {
  const NDArray storage = NDArray::Zeros({std::ssize(values) + 1}, DataType::Float(32));
  NDArray view = storage.CreateView({std::ssize(values)}, DataType::Float(32), sizeof(float));
  view.CopyFrom(Floats(values));
  return view;
}

NDArray StridedFloats(const std::vector<float>& values) {
  const NDArray storage = NDArray::Zeros({2 * std::ssize(values)}, DataType::Float(32));
  int64_t extent = std::ssize(values);
  int64_t stride = 2;
  NDArray view = NDArray::FromExternal(
      {storage.data(), kCpu, 1, storage.dtype(), &extent, &stride, 0}, storage);
  view.CopyFrom(Floats(values));
  return view;
}

}  // namespace ferrule::testing
