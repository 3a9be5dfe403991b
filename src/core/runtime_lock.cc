#include "core/runtime_lock.h"

#include <pthread.h>

namespace ferrule {

std::unique_lock<std::mutex> LockRuntime() {
  static constinit std::mutex mutex;
  [[maybe_unused]] static const int fork_handlers =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return std::unique_lock(mutex);
}

std::unique_lock<std::recursive_mutex> LockInitializers() {
  static std::recursive_mutex mutex;
  [[maybe_unused]] static const int fork_handler =
      pthread_atfork(nullptr, nullptr, [] { new (&mutex) std::recursive_mutex; });
  return std::unique_lock(mutex);
}

}  // namespace ferrule
