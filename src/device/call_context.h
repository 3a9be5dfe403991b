#ifndef FERRULE_DEVICE_CALL_CONTEXT_H_
#define FERRULE_DEVICE_CALL_CONTEXT_H_

#include <utility>

#include "ferrule/core/object.h"

namespace ferrule {

// What a thread is running for. Parallel tasks inherit it from their launcher.
struct CallContext {
  Object* library = nullptr;  // Where generated code finds the functions that it calls by name.
  int max_threads = 0;        // 0 is no limit.

  static CallContext& OfThisThread() {
    static constinit thread_local CallContext context;
    return context;
  }
};

// Restores the thread's context when it goes out of scope.
class ContextScope {
 public:
  explicit ContextScope(CallContext& context = CallContext::OfThisThread()) : current_(context) {}
  ContextScope(const ContextScope&) = delete;
  ~ContextScope() { current_ = saved_; }

  CallContext& current() { return current_; }

 private:
  CallContext& current_;
  CallContext saved_ = current_;
};

}  // namespace ferrule

#endif  // FERRULE_DEVICE_CALL_CONTEXT_H_
