#ifndef FERRULE_CORE_PERMANENT_H_
#define FERRULE_CORE_PERMANENT_H_

#include <utility>

namespace ferrule {

// Has `destroy(object)` called if the library that holds this runtime is unloaded, latest first.
// It is not called at exit, when other threads and static destructors may still be at work.
void DestroyOnUnload(void* object, void (*destroy)(void*));

// A T that lasts for as long as the runtime's code does.
template <typename T, typename... Args>
T& MakePermanent(Args&&... args) {
  T* object = new T(std::forward<Args>(args)...);
  DestroyOnUnload(object, [](void* self) { delete static_cast<T*>(self); });
  return *object;
}

}  // namespace ferrule

#endif  // FERRULE_CORE_PERMANENT_H_
