#ifndef FERRULE_CORE_ONCE_H_
#define FERRULE_CORE_ONCE_H_

#include <mutex>
#include <optional>

namespace ferrule {

// A value made on first use, once, even under a race. If making it throws, the next use tries
// again, which std::call_once does not manage on every platform.
template <typename T>
class Once {
 public:
  template <typename Make>
  const T& Get(Make make) {
    if (!__atomic_load_n(&ready_, __ATOMIC_ACQUIRE)) {
      const std::lock_guard lock(mutex_);
      if (!ready_) {
        value_.emplace(make());
        __atomic_store_n(&ready_, true, __ATOMIC_RELEASE);
      }
    }
    return *value_;
  }

 private:
  bool ready_ = false;
  std::mutex mutex_;
  std::optional<T> value_;
};

}  // namespace ferrule

#endif  // FERRULE_CORE_ONCE_H_
