#ifndef FERRULE_DEVICE_SIGNAL_H_
#define FERRULE_DEVICE_SIGNAL_H_

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <climits>
#include <cstdint>

namespace ferrule {

// A word that threads wait on: by spinning for a moment, since the next parallel loop of a model
// is usually microseconds away, and then asleep.
class Signal {
 public:
  uint32_t Load() const { return value_.load(); }

  void Store(uint32_t value) {
    value_.store(value);
    WakeSleepers();
  }

  void Add(uint32_t amount) {
    value_.fetch_add(amount);
    WakeSleepers();
  }

  // Wakes nobody: use it only for changes that no thread is waiting for.
  bool Replace(uint32_t expected, uint32_t value) {
    return value_.compare_exchange_strong(expected, value);
  }

  // Returns the first value seen that satisfies `wanted`.
  template <typename Predicate>
  uint32_t WaitUntil(Predicate wanted) {
    using Clock = std::chrono::steady_clock;
    constexpr int kSpinsPerYield = 64;
    constexpr auto kSpinTime = std::chrono::microseconds(200);
    Clock::time_point deadline;
    for (bool first = true;; first = false) {
      for (int spin = 0; spin < kSpinsPerYield; ++spin) {
        if (const uint32_t value = Load(); wanted(value)) return value;
        Pause();
      }
      if (first) deadline = Clock::now() + kSpinTime;
      if (Clock::now() < deadline) {
        sched_yield();  // The thread we wait for may need this CPU.
        continue;
      }
      ++sleepers_;
      if (const uint32_t value = Load(); !wanted(value)) Futex(FUTEX_WAIT_PRIVATE, value);
      --sleepers_;
    }
  }

 private:
  static void Pause() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }

  void WakeSleepers() {
    if (sleepers_.load() != 0) Futex(FUTEX_WAKE_PRIVATE, INT_MAX);
  }

  void Futex(int operation, uint32_t argument) {
    syscall(SYS_futex, &value_, operation, argument, nullptr, nullptr, 0);
  }

  std::atomic<uint32_t> value_ = 0;
  std::atomic<uint32_t> sleepers_ = 0;
};

}  // namespace ferrule

#endif  // FERRULE_DEVICE_SIGNAL_H_
