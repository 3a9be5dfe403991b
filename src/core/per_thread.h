#ifndef FERRULE_CORE_PER_THREAD_H_
#define FERRULE_CORE_PER_THREAD_H_

#include <pthread.h>

#include <atomic>
#include <utility>

namespace ferrule {

// The calling thread's T, made on first use. A thread_local object would be destroyed before
// static destructors run, and those may still call into the runtime.
template <typename T>
class PerThread {
 public:
  static T& Get() { return instance_ != nullptr ? *instance_ : Make(); }
  static T* GetIfMade() { return instance_; }

 private:
  // Deleted at exit or unload, after which threads must not call back into this code.
  struct Key {
    Key() { live_ = pthread_key_create(&key_, &Destroy) == 0; }
    ~Key() {
      if (live_.exchange(false)) pthread_key_delete(key_);
      Destroy(nullptr);
    }
  };

  static const Key& MakeKey() {
    static const Key key;
    return key;
  }

  [[gnu::noinline]] static T& Make() {
    (void)early_key_;
    MakeKey();
    instance_ = new T;
    if (live_) pthread_setspecific(key_, instance_);
    return *instance_;
  }

  static void Destroy(void* /*instance*/) { delete std::exchange(instance_, nullptr); }

  static inline constinit thread_local T* instance_ = nullptr;
  static inline pthread_key_t key_;
  static inline std::atomic<bool> live_ = false;
  // Made at start-up, so that it outlives the pool's threads, which end during exit.
  static inline const Key* const early_key_ = &MakeKey();
};

}  // namespace ferrule

#endif  // FERRULE_CORE_PER_THREAD_H_
