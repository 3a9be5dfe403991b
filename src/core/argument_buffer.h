#ifndef FERRULE_CORE_ARGUMENT_BUFFER_H_
#define FERRULE_CORE_ARGUMENT_BUFFER_H_

#include <array>
#include <cstddef>
#include <memory>

namespace ferrule {

// Room for a call's arguments, on the stack unless there are many.
template <typename T, size_t kInline = 8>
class ArgumentBuffer {
 public:
  explicit ArgumentBuffer(size_t count)
      : spilled_(count > kInline ? std::make_unique<T[]>(count) : nullptr) {}
  T* data() { return spilled_ ? spilled_.get() : inline_.data(); }
  T& operator[](size_t index) { return data()[index]; }

 private:
  std::array<T, kInline> inline_;
  std::unique_ptr<T[]> spilled_;
};

}  // namespace ferrule

#endif  // FERRULE_CORE_ARGUMENT_BUFFER_H_
