#ifndef FERRULE_CORE_RUNTIME_LOCK_H_
#define FERRULE_CORE_RUNTIME_LOCK_H_

#include <mutex>

namespace ferrule {

// The one lock for rare changes to process-wide tables. It is held across fork(), so a child
// never inherits it locked. Run no user code under it, destructors included.
std::unique_lock<std::mutex> LockRuntime();

// The lock under which libraries' one-time initialisers run. A child of fork() starts with it free.
std::unique_lock<std::recursive_mutex> LockInitializers();

}  // namespace ferrule

#endif  // FERRULE_CORE_RUNTIME_LOCK_H_
