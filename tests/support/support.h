#ifndef FERRULE_TESTS_SUPPORT_SUPPORT_H_
#define FERRULE_TESTS_SUPPORT_SUPPORT_H_

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "ferrule/device/ndarray.h"
#include "support/expect.h"

namespace ferrule::testing {

// The path of a library that tests/fixtures builds.
std::string Fixture(const std::string& name);

// How many times this thread calls operator new during `work`.
size_t CountAllocations(const std::function<void()>& work);

// Makes the call of operator new at `position` in `work` fail. Returns whether there was one.
bool FailAllocation(size_t position, const std::function<void()>& work);

// Runs `work(index)` on `count` threads that start together.
void RunOnThreads(int count, const std::function<void(int)>& work);

class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  ~TempFolder() { std::filesystem::remove_all(path_); }

  std::string Path(const std::string& name) const { return path_ / name; }
  std::string Write(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

std::string ContentOf(const std::string& path);

NDArray Floats(const std::vector<float>& values);
// `values` in memory that starts four bytes past an aligned address.
NDArray MisalignedFloats(const std::vector<float>& values);
// `values` with a gap after each.
NDArray StridedFloats(const std::vector<float>& values);

template <typename T = float>
std::vector<T> ValuesOf(const NDArray& array) {
  std::vector<T> values(array.byte_size() / sizeof(T));
  array.CopyToBytes(values.data(), array.byte_size());
  return values;
}

}  // namespace ferrule::testing

#endif  // FERRULE_TESTS_SUPPORT_SUPPORT_H_
