#ifndef FERRULE_CORE_ARGUMENT_BUFFER_H_
#define FERRULE_CORE_ARGUMENT_BUFFER_H_

#include <cstddef>
#include <memory>
#include <type_traits>

namespace ferrule {

// Room for a call's arguments, on the stack unless there are many. Items that need no destructor
// are left uninitialised, since clearing them would cost as much as the call.
template <typename T>
class ArgumentBuffer {
 public:
  explicit ArgumentBuffer(size_t count)
      : count_(count), data_(count > kInline ? std::allocator<T>().allocate(count) : inline_) {
    if constexpr (!std::is_trivially_destructible_v<T>)
      std::uninitialized_value_construct_n(data_, count);
  }
  ArgumentBuffer(const ArgumentBuffer&) = delete;
  ~ArgumentBuffer() {
    std::destroy_n(data_, count_);
    if (count_ > kInline) std::allocator<T>().deallocate(data_, count_);
  }

  T* data() { return data_; }
  T& operator[](size_t index) { return data_[index]; }

 private:
  static constexpr size_t kInline = 16;

  size_t count_;
  T* data_;
  union {
    T inline_[kInline];
  };
};

}  // namespace ferrule

#endif  // FERRULE_CORE_ARGUMENT_BUFFER_H_
