#include "core/runtime_lock.h"

#include <pthread.h>

namespace ferrule {

std::unique_lock<std::mutex> LockRuntime() {
  static constinit std::mutex mutex;
  [[maybe_unused]] static const int fork_handlers =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return std::unique_lock(mutex);
}

}  // namespace ferrule
